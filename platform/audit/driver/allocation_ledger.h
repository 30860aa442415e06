#pragma once

#include "models/base/util/call_site.h"
#include "models/sim/context.h"

#include <map>
#include <unordered_map>

namespace laegis {

/// The host memory that firmware holds, and that it has freed, with where it did each. It ends the
/// run at the first misuse. A page that is allocated again is no longer known to have been freed,
/// except to the mappings and the pushes that were made before.
class AllocationLedger {
public:
  /// Where and when firmware made a call.
  struct Origin {
    CallSite site;
    std::string thread;
    Time time;
  };

  /// Of one tenant. `context` is the whole run's.
  AllocationLedger(Context& context, unsigned tenant);

  /// To be called for each of the tenant's GPUs.
  void watch(Probes& gpu);

  void allocated(HostAddr first, Bytes size, Origin origin);
  /// False if the free was a mistake.
  bool release(HostAddr first, Bytes size, const Origin& origin);
  /// `call` of the HAL is about to touch these bytes.
  void check_use(std::string_view call, HostAddr first, Bytes size);

  /// `first_mapped` is empty if the block has no page mapped.
  void map_user(VirtAddr block, HostAddr frames, std::optional<HostAddr> first_mapped);
  bool has_dangling_mappings() const { return !dangling_.empty(); }
  /// The application's access has found a mapping.
  void check_user_access(std::string_view call, VirtAddr address);

  void warn_of_leaks() const;

private:
  struct Allocation {
    HostAddr first;
    Bytes size; // whole pages
    Origin allocated;
    Origin freed{};
    Time copied_until{};
    std::vector<Count> doorbells{}; // of each channel, when it was freed
    std::vector<VirtAddr> mapped_at{};

    HostAddr end() const { return first + size; }
    bool holds(HostAddr address) const { return address - first < size; }
  };
  /// Part of an allocation that no later free has covered.
  struct Freed {
    HostAddr first;
    std::shared_ptr<const Allocation> allocation;
  };

  Allocation* find(HostAddr address) {
    Allocation* last = recent_.front();
    return last != nullptr && last->holds(address) ? last : search(address);
  }
  Allocation* search(HostAddr address);
  const Allocation* find_freed(HostAddr address) const;
  void refuse_free(HostAddr first, Bytes size, const Origin& origin);
  void remember_freed(const std::shared_ptr<const Allocation>& allocation);
  void note_doorbell(Count first_channel, const RegisterAccess& access);
  void check_dma(const DmaAccess& access);
  [[gnu::noinline]] void check_stray_dma(const DmaAccess& access);
  void check_command(Count first_channel, const CommandEvent& event);
  void check_operand(Count channel, const CommandEvent& event, HostAddr first, Bytes size);

  Context& context_;
  std::map<HostAddr, Allocation> held_;
  std::array<Allocation*, 6> recent_{}; // pages, trailers and rings come in turn
  std::map<HostAddr, Freed> freed_;     // by their ends; none overlap
  Count gpus_ = 0;
  std::vector<Count> doorbells_;                       // of the channels of one GPU after another
  std::unordered_map<std::uint64_t, HostAddr> frames_; // of each block that the application has
  std::unordered_map<std::uint64_t, std::shared_ptr<const Allocation>> dangling_;
};

} // namespace laegis
