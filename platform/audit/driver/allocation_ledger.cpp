#include "platform/audit/driver/allocation_ledger.h"

#include "platform/audit/driver/driver_error.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

std::string describe(const AllocationLedger::Origin& origin) {
  return origin.thread.empty() ? fmt::format("{} (at unload)", to_text(origin.site))
                               : fmt::format("{} (thread {}, {}ns)", to_text(origin.site),
                                             origin.thread, whole_ns(origin.time));
}

std::string birth_of(const auto& allocation) {
  return fmt::format("the {} at {:#x} were allocated at {}", to_text(allocation.size),
                     allocation.first.value, describe(allocation.allocated));
}

std::string life_of(const auto& allocation) {
  return birth_of(allocation) + " and freed at " + describe(allocation.freed);
}

} // namespace

AllocationLedger::AllocationLedger(Context& context, unsigned tenant) : context_(context) {
  context.probes.dma.listen([this, tenant](const DmaAccess& access) {
    if (access.tenant == tenant) {
      check_dma(access);
    }
  });
}

void AllocationLedger::watch(Probes& gpu) {
  const Count first = gpus_++ * (reg::window / reg::channel_stride);
  gpu.register_access.listen_to_own(
      [this, first](const RegisterAccess& access) { note_doorbell(first, access); });
  gpu.command.listen_to_own(
      [this, first](const CommandEvent& event) { check_command(first, event); });
}

void AllocationLedger::allocated(HostAddr first, Bytes size, Origin origin) {
  if (size > 0_B) {
    held_.emplace(first, Allocation{first, round_up(size, page_size), std::move(origin)});
  }
}

bool AllocationLedger::release(HostAddr first, Bytes size, const Origin& origin) {
  const auto found = held_.find(first);
  if (found == held_.end() || found->second.size != round_up(size, page_size)) {
    refuse_free(first, size, origin);
    return false;
  }
  recent_ = {};
  const auto allocation = std::make_shared<Allocation>(std::move(held_.extract(found).mapped()));
  allocation->freed = origin;
  allocation->doorbells = doorbells_;
  if (origin.time < allocation->copied_until && !origin.thread.empty()) {
    end_as_driver_error(context_,
                        fmt::format("Hal::release: a free while a transfer is in flight, which "
                                    "uses the memory until {}ns: {}",
                                    whole_ns(allocation->copied_until), life_of(*allocation)),
                        first.value);
  }
  for (const VirtAddr block : allocation->mapped_at) {
    if (const auto frames = frames_.find(block.value); frames != frames_.end() &&
                                                       frames->second < allocation->end() &&
                                                       first < frames->second + block_size) {
      dangling_[block.value] = allocation;
    }
  }
  remember_freed(allocation);
  return true;
}

void AllocationLedger::refuse_free(HostAddr first, Bytes size, const Origin& origin) {
  const Allocation* held = find(first);
  if (held == nullptr && size == 0_B) {
    return;
  }
  std::string mistake = "a free of memory that was never allocated";
  if (held != nullptr) {
    mistake = (held->first == first ? "a free of the wrong size, " + to_text(size) + ": "
                                    : "a free of part of an allocation: ") +
              birth_of(*held);
  } else if (const Allocation* freed = find_freed(first)) {
    mistake = "a double free: " + life_of(*freed);
  }
  end_as_driver_error(context_,
                      fmt::format("Hal::release, called at {}: {}", describe(origin), mistake),
                      first.value);
}

void AllocationLedger::remember_freed(const std::shared_ptr<const Allocation>& allocation) {
  const HostAddr first = allocation->first;
  const HostAddr end = allocation->end();
  for (auto next = freed_.upper_bound(first); next != freed_.end() && next->second.first < end;) {
    if (next->second.first < first) {
      freed_.emplace(first, next->second);
    }
    if (next->first > end) {
      next->second.first = end;
      break;
    }
    next = freed_.erase(next);
  }
  freed_.emplace(end, Freed{first, allocation});
}

void AllocationLedger::check_use(std::string_view call, HostAddr first, Bytes size) {
  for (HostAddr address = first; address - first < size;) {
    if (const Allocation* held = find(address)) {
      address = held->end();
      continue;
    }
    const Allocation* freed = find_freed(address);
    std::string mistake = "a use of memory that was never allocated";
    if (address != first) {
      mistake = "an access past the end of an allocation: " + birth_of(*find(first));
    } else if (freed != nullptr) {
      mistake = "a use after free: " + life_of(*freed);
    }
    end_as_driver_error(context_,
                        fmt::format("Hal::{}, on thread {}: {}", call, running_thread(), mistake),
                        address.value);
    return;
  }
}

void AllocationLedger::map_user(VirtAddr block, HostAddr frames,
                                std::optional<HostAddr> first_mapped) {
  if (!dangling_.empty()) {
    dangling_.erase(block.value);
  }
  if (!first_mapped) {
    frames_.erase(block.value);
    return;
  }
  check_use("map_user", *first_mapped, page_size);
  frames_[block.value] = frames;
  if (Allocation* held = find(*first_mapped);
      held != nullptr && std::ranges::count(held->mapped_at, block) == 0) {
    held->mapped_at.push_back(block);
  }
}

void AllocationLedger::check_user_access(std::string_view call, VirtAddr address) {
  const auto found = dangling_.find(address.align_down(block_size).value);
  if (found == dangling_.end()) {
    return;
  }
  const HostAddr physical = frames_.at(found->first) + address.offset_in(block_size);
  if (found->second->holds(physical)) {
    end_as_driver_error(context_,
                        fmt::format("Hal::{}: a use after free, by the application, whose address "
                                    "{:#x} is still mapped: {}",
                                    call, address.value, life_of(*found->second)),
                        physical.value);
  }
}

void AllocationLedger::warn_of_leaks() const {
  struct Leak {
    HostAddr first;
    Count allocations = 0;
    Bytes size{};
  };
  std::map<std::string, Leak> by_site;
  for (const auto& [first, allocation] : held_) {
    Leak& leak = by_site.try_emplace(to_text(allocation.allocated.site), Leak{first}).first->second;
    ++leak.allocations;
    leak.size += allocation.size;
  }
  for (const auto& [site, leak] : by_site) {
    context_.warnings.add(fmt::format(
        "the driver was unloaded with {} still held, in {} allocation{} made at {}; the lowest is "
        "at {:#x}",
        to_text(leak.size), leak.allocations, leak.allocations == 1 ? "" : "s", site,
        leak.first.value));
  }
}

AllocationLedger::Allocation* AllocationLedger::search(HostAddr address) {
  for (Allocation*& allocation : recent_) {
    if (allocation != nullptr && allocation->holds(address)) {
      std::swap(allocation, recent_.front());
      return recent_.front();
    }
  }
  auto next = held_.upper_bound(address);
  if (next == held_.begin() || !(--next)->second.holds(address)) {
    return nullptr;
  }
  std::shift_right(recent_.begin(), recent_.end(), 1);
  return recent_.front() = &next->second;
}

const AllocationLedger::Allocation* AllocationLedger::find_freed(HostAddr address) const {
  const auto found = freed_.upper_bound(address);
  return found != freed_.end() && found->second.first <= address ? found->second.allocation.get()
                                                                 : nullptr;
}

void AllocationLedger::note_doorbell(Count first_channel, const RegisterAccess& access) {
  const Bytes offset{access.reg.offset - reg::channel_put.offset};
  if (access.is_write && offset < reg::window && offset % reg::channel_stride == 0_B) {
    const Count channel = first_channel + offset / reg::channel_stride;
    doorbells_.resize(std::max(doorbells_.size(), channel + 1));
    doorbells_[channel] = access.value;
  }
}

void AllocationLedger::check_dma(const DmaAccess& access) {
  if (Allocation* held = find(access.address)) {
    held->copied_until = std::max(held->copied_until, access.is_copy ? access.time : Time{});
  } else {
    check_stray_dma(access);
  }
}

void AllocationLedger::check_stray_dma(const DmaAccess& access) {
  const std::string use = fmt::format("by DMA: the GPU {} {}", access.is_write ? "writes" : "reads",
                                      to_text(access.size));
  std::string mistake;
  if (const Allocation* freed = find_freed(access.address)) {
    if (freed->freed.time <= access.time) {
      mistake = fmt::format("a use after free, {}, and {}", use, life_of(*freed));
    }
  } else if (access.is_admitted) { // the memory controller names what it refuses
    const Allocation* before = find(HostAddr{access.address.value - page_size.value});
    mistake = before != nullptr ? fmt::format("an access past the end of an allocation, {}, and {}",
                                              use, birth_of(*before))
                                : "a use of memory that was never allocated, " + use;
  }
  if (!mistake.empty()) {
    end_as_driver_error(context_, mistake, access.address.value);
  }
}

void AllocationLedger::check_command(Count first_channel, const CommandEvent& event) {
  const Count channel = first_channel + event.channel;
  if (const cmd::Copy* copy = freed_.empty() ? nullptr : cmd::copy_in(event.command)) {
    check_operand(channel, event, copy->host, copy->size);
    if (const auto* decrypt = std::get_if<cmd::Decrypt>(&event.command)) {
      check_operand(channel, event, decrypt->trailers, 1_B);
    } else if (const auto* encrypt = std::get_if<cmd::Encrypt>(&event.command)) {
      check_operand(channel, event, encrypt->trailers, 1_B);
    }
  }
}

// The memory may have a new owner by now, so the DMA itself would look sound.
void AllocationLedger::check_operand(Count channel, const CommandEvent& event, HostAddr first,
                                     Bytes size) {
  for (auto next = freed_.upper_bound(first);
       next != freed_.end() && next->second.first < first + size; ++next) {
    const Allocation& freed = *next->second.allocation;
    if (channel < freed.doorbells.size() && event.push <= freed.doorbells[channel]) {
      end_as_driver_error(
          context_,
          fmt::format("Hal::release: a free while a transfer is in flight: push {} of channel {} "
                      "had been submitted, and its {} had yet to use the memory: {}",
                      event.push, event.channel, cmd::info_of(event.command).name, life_of(freed)),
          std::max(first, freed.first).value);
    }
  }
}

} // namespace laegis
