#pragma once

#include "models/base/util/flat_map.h"
#include "models/base/util/page_mask.h"
#include "models/gpu/mmu/gmmu.h"

namespace laegis {

/// Notices a translation that is used after its entry has changed, for want of an INVALIDATE_TLB.
/// That is no mistake while the invalidation is on its way. It is one if a command has meanwhile
/// copied or cleared the frame, if the CPU has been given the page, or if none ever comes.
class TranslationChecker {
public:
  TranslationChecker(Context& context, Gmmu& gmmu, TargetPort& gpu_memory);

  /// The application can now reach these pages on the CPU.
  void on_user_mapping(VirtAddr block, const PageMask& pages, Time at);

  /// For the end of a run: a stale use that no invalidation has followed.
  std::optional<Failure> unresolved() const;

private:
  using Mapping = Translation::Mapping;

  /// What the page tables say of an address.
  struct Entry {
    GpuAddr frame; // of that very address
    bool writable;
  };
  /// A mapping that the GMMU has given out since it was last invalidated.
  struct Cached {
    Mapping mapping;
    bool writable;
    std::string reused_by{}; // what took its frame or its page after its entry had changed
    std::string stale_use{};
    VirtAddr used_at{};
  };
  struct Block {
    std::vector<Cached> cached;
    PageMask checked; // pages whose translations need no look until the next launch
    Count launch = 0;
  };

  /// Most translations are of a mapping that has been checked, and get no further than this.
  static std::uint64_t tag_of(const Mapping& mapping) {
    return mapping.base.value | mapping.size / page_size;
  }
  std::uint64_t& slot_of(const Mapping& mapping) {
    return checked_mappings_[(mapping.base.value * 0x9e3779b97f4a7c15) >> 55];
  }

  void on_translation(const Translation& request, Time at);
  void check(Block& block, const Translation& request, Time at);
  void add(Block& block, const Translation& request);
  void settle(Block& block, const Mapping& sound) const;
  void on_command(const CommandEvent& event);
  void on_frames_used(const CommandEvent& event, GpuAddr first, Bytes size);
  void note_reuse(Block& block, Cached& cached, Time at, std::string_view what);
  void invalidate(const cmd::InvalidateTlb& range);
  bool has_changed(const Cached& cached, Bytes offset = {}) const;
  std::optional<Entry> walk(VirtAddr address) const;
  std::uint64_t peek(std::optional<GpuAddr> table, Count index) const;

  Context& context_;
  TargetPort& memory_;
  mutable Payload payload_;
  std::optional<GpuAddr> root_;
  Count launches_ = 0;
  std::array<std::uint64_t, 512> checked_mappings_{}; // a cache of the blocks' `checked`
  std::map<VirtAddr, Block> blocks_;
  FlatMap<Block*> index_;                    // of the same, by their bases
  FlatMap<std::vector<Block*>> frame_users_; // by 2 MiB frame; some may have let go
};

} // namespace laegis
