#include "platform/audit/driver/translation_checker.h"

#include "models/abi/page_table.h"
#include "models/base/crypto/octets.h"
#include "platform/audit/driver/driver_error.h"

#include <fmt/format.h>

namespace laegis {
namespace {

PageMask pages_of(const Translation::Mapping& mapping) {
  const Count first = page_in_block(mapping.base);
  return PageMask{{first, std::min(divide_up(mapping.size, page_size), pages_per_block - first)}};
}

template <class Space>
bool overlap(Address<Space> one, Bytes one_size, Address<Space> other, Bytes other_size) {
  return one - other < other_size || other - one < one_size;
}

std::string left_out(std::string_view use, std::string_view evidence) {
  return fmt::format("a translation was used after its entry changed, because the driver left out "
                     "INVALIDATE_TLB: {}. {}",
                     use, evidence);
}

} // namespace

TranslationChecker::TranslationChecker(Context& context, Gmmu& gmmu, TargetPort& gpu_memory)
    : context_(context), memory_(gpu_memory) {
  gmmu.translations.intercept([this](Translation& request, Time at, const auto& next) {
    const Time done = next(request, at);
    if (request.mapping.size > 0_B && slot_of(request.mapping) != tag_of(request.mapping)) {
      on_translation(request, at);
    }
    return done;
  });
  gmmu.orders.intercept([this](CommandRequest& request, Time at, const auto& next) {
    const Time done = next(request, at);
    if (const auto* range = std::get_if<cmd::InvalidateTlb>(&request.command)) {
      invalidate(*range);
    }
    return done;
  });
  context.probes.command.listen_to_own([this](const CommandEvent& event) { on_command(event); });
  context.probes.register_access.listen_to_own([this](const RegisterAccess& access) {
    if (access.is_write && access.reg.offset == reg::page_directory.offset) {
      root_ = GpuAddr{access.value};
      invalidate({VirtAddr{}, Bytes{~std::uint64_t{0}}});
    }
  });
}

std::optional<Failure> TranslationChecker::unresolved() const {
  for (const auto& [base, block] : blocks_) {
    for (const Cached& cached : block.cached) {
      if (!cached.stale_use.empty()) {
        return Failure{Status::driver_error, "driver",
                       left_out(cached.stale_use, "None had come when the run ended"),
                       cached.used_at.value};
      }
    }
  }
  return std::nullopt;
}

void TranslationChecker::on_translation(const Translation& request, Time at) {
  const VirtAddr base = request.address.align_down(block_size);
  Block*& block = index_[base.value];
  if (block == nullptr) {
    block = &blocks_[base];
  }
  if (block->launch != launches_) {
    block->launch = launches_;
    block->checked = {};
  }
  if (!block->checked.test(page_in_block(request.address))) {
    check(*block, request, at);
  }
  if ((pages_of(request.mapping) - block->checked).none()) {
    slot_of(request.mapping) = tag_of(request.mapping);
  }
}

void TranslationChecker::check(Block& block, const Translation& request, Time at) {
  const Mapping& given = request.mapping;
  const auto cached = std::ranges::find_if(block.cached, [&](const Cached& each) {
    return each.mapping.base == given.base && each.mapping.size == given.size &&
           each.mapping.frame == given.frame;
  });
  if (cached == block.cached.end()) {
    add(block, request);
    return;
  }
  const std::optional<Entry> entry = walk(request.address);
  const GpuAddr frame = given.frame + (request.address - given.base);
  const bool is_write = request.access != AccessType::read;
  if (entry && entry->frame == frame && (entry->writable || !is_write)) {
    cached->writable = cached->writable || entry->writable;
    if (entry->writable == cached->writable) {
      cached->reused_by.clear(); // the entry has been restored
    }
    settle(block, given);
    return;
  }
  if (cached->stale_use.empty()) {
    cached->used_at = request.address;
    cached->stale_use =
        fmt::format("at {}ns, SM {} {} frame {:#x}, but the page {}", whole_ns(at), request.sm,
                    is_write ? "wrote" : "read", frame.value,
                    !entry                  ? "is not mapped"
                    : entry->frame == frame ? "is read-only"
                                            : fmt::format("is now at {:#x}", entry->frame.value));
  }
  if (!cached->reused_by.empty()) {
    end_as_driver_error(context_, left_out(cached->stale_use, cached->reused_by),
                        cached->used_at.value);
  }
}

// A mapping that is wrong from the start is the GMMU's mistake, or in tables of its own kind.
void TranslationChecker::add(Block& block, const Translation& request) {
  const Mapping& given = request.mapping;
  const std::optional<Entry> entry = walk(request.address);
  if (entry && entry->frame == given.frame + (request.address - given.base)) {
    block.cached.push_back({given, entry->writable});
    std::vector<Block*>& users = frame_users_[given.frame.align_down(block_size).value];
    if (std::ranges::count(users, &block) == 0) {
      users.push_back(&block);
    }
  }
  settle(block, given);
}

// Another SM may hold an older translation of the same pages.
void TranslationChecker::settle(Block& block, const Mapping& sound) const {
  if (std::ranges::none_of(block.cached, [&](const Cached& each) {
        return overlap(each.mapping.base, each.mapping.size, sound.base, sound.size) &&
               has_changed(each);
      })) {
    block.checked |= pages_of(sound);
  }
}

void TranslationChecker::on_command(const CommandEvent& event) {
  if (const cmd::Copy* copy = cmd::copy_in(event.command)) {
    on_frames_used(event, copy->gpu, copy->size);
    on_frames_used(event, mmu::in_host_aperture(copy->host), copy->size);
  } else if (const auto* zero = std::get_if<cmd::Zero>(&event.command)) {
    on_frames_used(event, zero->gpu, page_size * zero->pages);
  } else if (std::holds_alternative<cmd::Launch>(event.command)) {
    ++launches_;
    if (!blocks_.empty()) { // a replay's launches touch no memory
      checked_mappings_ = {};
    }
  }
}

void TranslationChecker::on_frames_used(const CommandEvent& event, GpuAddr first, Bytes size) {
  size = std::min(size, block_size); // the engine refuses more
  for (GpuAddr frame = first.align_down(block_size); frame < first + size; frame += block_size) {
    std::vector<Block*>* users = frame_users_.find(frame.value);
    if (users == nullptr) {
      continue;
    }
    std::erase_if(*users, [](const Block* block) { return block->cached.empty(); });
    for (Block* block : *users) {
      for (Cached& cached : block->cached) {
        const Mapping& mapping = cached.mapping;
        if (overlap(mapping.frame, mapping.size, first, size) && cached.reused_by.empty() &&
            has_changed(cached, std::max(first, mapping.frame) - mapping.frame)) {
          note_reuse(*block, cached, event.time,
                     fmt::format("{} in push {} of channel {} took the frame",
                                 cmd::info_of(event.command).name, event.push, event.channel));
        }
      }
    }
  }
}

void TranslationChecker::on_user_mapping(VirtAddr block, const PageMask& pages, Time at) {
  const auto found = blocks_.find(block);
  if (found == blocks_.end() || pages.none()) {
    return;
  }
  for (Cached& cached : found->second.cached) {
    const PageRun shared = (pages & pages_of(cached.mapping)).first_run();
    if (shared.count > 0 && cached.reused_by.empty() &&
        has_changed(cached, block.page(shared.first) - cached.mapping.base)) {
      note_reuse(found->second, cached, at, "Hal::map_user gave the page to the CPU");
    }
  }
}

void TranslationChecker::note_reuse(Block& block, Cached& cached, Time at, std::string_view what) {
  cached.reused_by = fmt::format("At {}ns, after the change, {}", whole_ns(at), what);
  block.checked -= pages_of(cached.mapping);
  checked_mappings_ = {};
  if (!cached.stale_use.empty()) {
    end_as_driver_error(context_, left_out(cached.stale_use, cached.reused_by),
                        cached.used_at.value);
  }
}

void TranslationChecker::invalidate(const cmd::InvalidateTlb& range) {
  for (auto next = blocks_.lower_bound(range.address.align_down(block_size));
       next != blocks_.end() && overlap(next->first, block_size, range.address, range.size);
       ++next) {
    std::erase_if(next->second.cached, [&](const Cached& cached) {
      return overlap(cached.mapping.base, cached.mapping.size, range.address, range.size);
    });
    next->second.checked = {};
  }
  checked_mappings_ = {};
}

bool TranslationChecker::has_changed(const Cached& cached, Bytes offset) const {
  const std::optional<Entry> entry = walk(cached.mapping.base + offset);
  return !entry || entry->frame != cached.mapping.frame + offset ||
         (cached.writable && !entry->writable);
}

std::optional<TranslationChecker::Entry> TranslationChecker::walk(VirtAddr address) const {
  const auto leaf = [&](std::uint64_t pte, Bytes size) {
    return mmu::valid.get(pte) == 0
               ? std::nullopt
               : std::optional{Entry{GpuAddr{pte & mmu::frame.mask()} + address.offset_in(size),
                                     mmu::read_only.get(pte) == 0}};
  };
  std::optional<GpuAddr> table = root_;
  for (const BitField level : mmu::upper_levels) {
    table = mmu::table_of(peek(table, level.get(address.value)));
  }
  const Count pde0 = 2 * mmu::pde0_index.get(address.value);
  const std::uint64_t low = peek(table, pde0);
  if (const std::optional<Entry> whole = leaf(low, block_size)) {
    return whole;
  }
  const std::optional<Entry> big =
      leaf(peek(mmu::table_of(low, mmu::big_table_address), mmu::big_index.get(address.value)),
           big_page_size);
  return big ? big
             : leaf(peek(mmu::table_of(peek(table, pde0 + 1)), mmu::small_index.get(address.value)),
                    page_size);
}

std::uint64_t TranslationChecker::peek(std::optional<GpuAddr> table, Count index) const {
  std::uint64_t word = 0;
  if (table) {
    payload_.set_address((*table + mmu::entry_size * index).value);
    payload_.set_read();
    payload_.set_data_ptr(writable_octets(writable_bytes_of(word)));
    payload_.set_data_length(sizeof word);
    memory_.get_base_export()->transport_dbg(payload_);
  }
  return word;
}

} // namespace laegis
