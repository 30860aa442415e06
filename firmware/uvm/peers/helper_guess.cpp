#include "firmware/uvm/peers/helper_guess.h"

namespace laegis::uvm {
namespace {

const Choice guess{
    driver_model,
    "driver.preencrypt.guess",
    {"last-user", "every-gpu"},
    "For which of several GPUs helpers seal a block that no fault has named: the one "
    "that last used it, is preferred or was given a pointer into it, or each."};
const FormerValue former_guess{driver_model, "driver.preencrypt.guess", "last-user"};

} // namespace

HelperGuess::HelperGuess(const Config& config, std::deque<GpuDriver>& gpus)
    : is_guessing_(config[guess] == "last-user"), gpus_(gpus) {}

void HelperGuess::expect(VaBlock& view) {
  if (is_guessing_ && !view.is_expected) {
    for_each_other_view(view, [](VaBlock& other) { other.is_expected = false; });
    view.is_expected = true;
    gpus_[view.gpu].parts().transfer.host_copy_changed(view, {}); // it may have candidates now
  }
}

void HelperGuess::used_by(VaBlock& view) {
  used_.insert(view.base);
  expect(view);
}

void HelperGuess::launched(unsigned gpu, std::span<const VirtAddr> arguments) {
  VaSpace& space = gpus_[gpu].parts().space;
  for (const VirtAddr argument : arguments) {
    const VaBlock* first = space.find(argument);
    if (first == nullptr || first->residence != MemoryKind::managed) {
      continue;
    }
    const auto [claim, is_new] = claims_.try_emplace(first->base, gpu);
    if (!is_new && std::exchange(claim->second, gpu) == gpu) {
      continue;
    }
    const AddressRange whole = space.allocation_of(*first);
    const auto next = std::next(claim);
    const VirtAddr end =
        std::min(whole.first + whole.size,
                 next != claims_.end() ? next->first : VaSpace::base + VaSpace::size);
    for (VirtAddr base = first->base; base < end; base += block_size) {
      if (!used_.contains(base)) {
        expect(*space.find(base));
      }
    }
  }
}

void HelperGuess::allocated(const std::vector<VaBlock*>& views) {
  if (is_guessing_) {
    never_expect(views);
    for (VaBlock* view : views) {
      view->is_expected = true;
    }
  }
}

void HelperGuess::never_expect(const std::vector<VaBlock*>& views) {
  for (VaBlock* view : views) {
    view->is_expected = false;
    for_each_other_view(*view, [](VaBlock& other) { other.is_expected = false; });
  }
}

void HelperGuess::freed(AddressRange allocation) {
  const VirtAddr end = allocation.first + allocation.size;
  claims_.erase(claims_.lower_bound(allocation.first), claims_.lower_bound(end));
  used_.erase(used_.lower_bound(allocation.first), used_.lower_bound(end));
}

} // namespace laegis::uvm
