#pragma once

#include "firmware/uvm/core/channels.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

/// Pages of one block that are to be resident on the faulting processor.
struct Migration {
  VaBlock* block;
  PageMask pages;
  PageMask exclusive; // those of them that are to be nowhere else
};

/// What one GPU's driver must do for the sake of other GPUs. This class is for a GPU that is alone,
/// whose one lock covers all from `begin` to `end`.
class Coherence {
public:
  enum class Reason : std::uint8_t { gpu_fault, prefetch_to_gpu, to_cpu, remote_mapping };
  using Step = std::function<void(const Migration&)>;

  explicit Coherence(Lock& lock) : lock_(lock) {}
  virtual ~Coherence() = default;

  virtual Count gpus() const { return 1; }

  /// No block is freed between these. The calls below come between them.
  virtual void begin() { lock_.lock(); }
  virtual void end() { lock_.unlock(); }

  /// Calls `action` while no other thread can use this GPU's copy channels.
  virtual void use_channels(const std::function<void()>& action) { action(); }
  /// Takes from the other GPUs what the migration needs, and then has `rest` do likewise what is
  /// left, which is between this GPU and the CPU.
  virtual void migrate(const Migration& migration, Reason /*reason*/, const Step& rest) {
    rest(migration);
  }

  /// Within such a step, before an eviction. If it returns true, other threads have had the
  /// channels meanwhile, and the victim must be chosen again.
  virtual bool unmap_from_peers(VaBlock& /*victim*/) { return false; }
  /// As `Transfer::host_copy_changed`, for the other GPUs' transfers.
  virtual void host_copy_changed(const VaBlock& /*block*/, const PageMask& /*pages*/) {}
  virtual void replayed(Fence /*replay*/) {}

private:
  Lock& lock_;
};

} // namespace laegis::uvm
