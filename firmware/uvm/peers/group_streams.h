#pragma once

#include "firmware/uvm/peers/peers.h"

namespace laegis::uvm {

/// The explicit path over several GPUs. It hands each call to the GPU that it concerns, and adds
/// copies and waits between them.
class GroupStreams : public Streams {
public:
  GroupStreams(Machine machine, Peers& peers);

  VirtAddr allocate(Bytes size, MemoryKind memory_kind) override;
  void copy(VirtAddr to, VirtAddr from, Bytes size, Stream stream) override;
  void launch(Count kernel, Stream stream) override;
  Event record(Stream stream) override;
  void follow(Stream stream, Event event) override;
  void follow_prefetches(Stream stream) override;
  void wait(Event event) override { of(event.gpu).wait(event); }
  void wait(Stream stream) override { of(gpu_of(stream)).wait(stream); }
  bool idle() override;
  void forget_contents(VirtAddr first, Bytes size) override;

  /// For the selected GPU.
  void enable_peer(unsigned peer);

private:
  /// One end of a copy.
  struct End {
    VirtAddr address;
    std::optional<unsigned> gpu; // none for host memory
  };

  unsigned gpu_of(Stream stream) const { return stream.index == 0 ? peers_.selected : stream.gpu; }
  StreamDriver& of(unsigned gpu) { return *peers_.gpus[gpu].streams(); }
  Event end_of(unsigned gpu, Stream stream);
  End locate(VirtAddr address, Bytes size);
  void map_for(unsigned gpu, VirtAddr allocation, unsigned owner);

  /// The stream is one of `gpu`'s.
  void copy_with_host(unsigned gpu, End to, End from, Bytes size, Stream stream);
  /// Returns its last push.
  Event copy_over_link(End to, End from, Bytes size, Event after);
  void copy_through_host(End to, End from, Bytes size);

  Machine machine_;
  Peers& peers_;
  std::vector<unsigned> peer_channels_;
  std::set<std::pair<unsigned, unsigned>> enabled_; // by the GPU that may reach the other
  Bytes staging_size_;
  std::array<VirtAddr, 2> staging_{};
};

} // namespace laegis::uvm
