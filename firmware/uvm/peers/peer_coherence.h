#pragma once

#include "firmware/uvm/peers/peers.h"

namespace laegis::uvm {

/// Keeps managed memory coherent for one of several GPUs. As in NVIDIA's driver, each block has a
/// lock, so the GPUs' service threads work side by side.
class PeerCoherence : public Coherence {
public:
  PeerCoherence(Peers& peers, unsigned gpu, Lock& lock)
      : Coherence(lock), peers_(peers), gpu_(gpu), lock_(lock) {}

  Count gpus() const override { return peers_.count; }
  void begin() override { peers_.space.share(); }
  void end() override { peers_.space.stop_sharing(); }
  void use_channels(const std::function<void()>& action) override { peers_.with(gpu_, action); }
  void migrate(const Migration& migration, Reason reason, const Step& rest) override;
  bool unmap_from_peers(VaBlock& victim) override;
  void host_copy_changed(const VaBlock& block, const PageMask& pages) override;
  void replayed(Fence replay) override { peers_.unreplayed[gpu_] = {{}, replay}; }

private:
  /// Each of these takes the locks that it needs. Those that return pages say which they dealt
  /// with.
  PageMask map_where_preferred(VaBlock& block, const PageMask& pages);
  void unmap_mappers_of(const VaBlock& owner, const PageMask& pages);
  void copy_from(VaBlock& owner, VaBlock& block, const PageMask& pages, Reason reason);
  void return_to_cpu(VaBlock& view, const Migration& migration, bool keeps_remote);

  void with(const VaBlock& view, const std::function<void()>& action) {
    peers_.with(view.gpu, action);
  }
  void with_both(const VaBlock& one, const VaBlock& other, const std::function<void()>& action);
  /// The caller holds that GPU's lock.
  void let_faults_finish(const VaBlock& view, const PageMask& pages);
  void note_arrival(const VaBlock& block, const PageMask& pages, Reason reason);
  GpuDriver::Parts parts_of(const VaBlock& view) { return peers_.gpus[view.gpu].parts(); }

  Peers& peers_;
  unsigned gpu_;
  Lock& lock_;
};

} // namespace laegis::uvm
