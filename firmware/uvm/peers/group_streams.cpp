#include "firmware/uvm/peers/group_streams.h"

#include "models/abi/peers.h"

namespace laegis::uvm {
namespace {

const Param<Bytes> peer_staging{driver_model,
                                "runtime.copy.peer_staging",
                                "2MiB",
                                {"4KiB", "1GiB"},
                                "Each of the two host buffers through which a copy between GPUs "
                                "goes if it cannot take a link."};
const FormerValue former_peer_staging{driver_model, "runtime.copy.peer_staging", "2MiB"};

/// On each GPU, for its part in a copy that another GPU's stream has asked for.
constexpr Stream guest_stream{Count{1} << 62};

cmd::Acquire acquiring(Event event) {
  return {peer::acquired_gpu.put(event.gpu + 1) | event.queue, event.position};
}

} // namespace

GroupStreams::GroupStreams(Machine machine, Peers& peers)
    : machine_(machine), peers_(peers), staging_size_(machine.context.config[peer_staging]) {
  for (GpuDriver& gpu : peers.gpus) {
    gpu.streams();
    if (peers.has_link) {
      peer_channels_.push_back(gpu.parts().channels.open_peer_channel());
    }
    ++machine.context.progress;
  }
  for (VirtAddr& buffer : staging_) {
    buffer = GroupStreams::allocate(staging_size_, MemoryKind::pinned);
    HelperGuess::never_expect(peers.views_of(buffer, 0));
  }
}

VirtAddr GroupStreams::allocate(Bytes size, MemoryKind memory_kind) {
  const unsigned owner = peers_.selected;
  of(owner).read_allocation_registers(memory_kind);
  peers_.space.lock();
  const VirtAddr base = peers_.add_allocation(size, memory_kind);
  peers_.with(owner, [&] { of(owner).populate(peers_.views_of(base, owner)); });
  for (const auto& [gpu, peer] : enabled_) {
    if (peer == owner && memory_kind == MemoryKind::device) {
      map_for(gpu, base, owner);
    }
  }
  peers_.space.unlock();
  return base;
}

void GroupStreams::enable_peer(unsigned peer) {
  if (!enabled_.emplace(peers_.selected, peer).second) {
    return;
  }
  peers_.space.lock();
  const VaSpace& space = peers_.gpus[peer].parts().space;
  for (const auto& [base, block] : space.blocks()) {
    if (block.residence == MemoryKind::device && !block.is_peers &&
        space.allocation_of(block).first == base) {
      map_for(peers_.selected, base, peer);
    }
  }
  peers_.space.unlock();
}

void GroupStreams::map_for(unsigned gpu, VirtAddr allocation, unsigned owner) {
  const GpuDriver::Parts parts = peers_.gpus[gpu].parts();
  const std::vector<VaBlock*> views = peers_.views_of(allocation, gpu);
  peers_.with(gpu, [&] {
    parts.migrator.add(views);
    for (VaBlock* view : views) {
      if (view->pages < pages_per_block) {
        parts.migrator.make_table(*view);
      }
      parts.migrator.map_on_peer(*view, *peers_.gpus[owner].parts().space.find(view->base),
                                 view->all());
      ++machine_.context.progress;
    }
    parts.channels.drain_copies();
  });
}

GroupStreams::End GroupStreams::locate(VirtAddr address, Bytes size) {
  const VaBlock* view = &of(0).block_at(address, size);
  while (view->is_peers) {
    view = view->next_view;
  }
  return {address, view->residence == MemoryKind::device ? std::optional{view->gpu} : std::nullopt};
}

void GroupStreams::copy(VirtAddr to, VirtAddr from, Bytes size, Stream stream) {
  const End target = locate(to, size);
  const End source = locate(from, size);
  const unsigned own = gpu_of(stream);
  if (!source.gpu || !target.gpu || source.gpu == target.gpu) {
    const unsigned gpu = source.gpu.value_or(target.gpu.value_or(own));
    if (gpu == own) {
      copy_with_host(gpu, target, source, size, stream);
      return;
    }
    wait(stream);
    copy_with_host(gpu, target, source, size, guest_stream);
    follow(stream, end_of(gpu, guest_stream));
  } else if (enabled_.contains({*source.gpu, *target.gpu}) ||
             enabled_.contains({*target.gpu, *source.gpu})) {
    const Event done = copy_over_link(target, source, size, end_of(own, stream));
    if (done.gpu == own) {
      of(own).last_of(stream) = {static_cast<unsigned>(done.queue), done.position};
    } else {
      follow(stream, done);
    }
  } else {
    wait(stream);
    copy_through_host(target, source, size);
  }
}

void GroupStreams::copy_with_host(unsigned gpu, End to, End from, Bytes size, Stream stream) {
  if (!from.gpu && std::ranges::count(staging_, from.address) == 0) {
    for (const auto& [view, pages] : peers_.gpus[gpu].parts().space.pages_in(from.address, size)) {
      peers_.guess.used_by(*view);
    }
  }
  of(gpu).copy(to.address, from.address, size, stream);
  for (unsigned other = 0; !to.gpu && other < peers_.count; ++other) {
    if (other != gpu) {
      of(other).host_written(to.address, size);
    }
  }
}

// As in CUDA, the source's engine pushes the bytes.
Event GroupStreams::copy_over_link(End to, End from, Bytes size, Event after) {
  constexpr Count commands_per_push = 32;
  const unsigned source = from.gpu.value();
  const unsigned target = to.gpu.value();
  const GpuDriver::Parts sender = peers_.gpus[source].parts();
  const ScopedStage copying{machine_, Stage::copy};
  const auto frame_of = [&](unsigned gpu, VirtAddr address) {
    return peers_.gpus[gpu].parts().space.find(address)->chunk.value() +
           address.offset_in(block_size);
  };
  Push push{peer_channels_[source]};
  if (after.gpu == source) {
    push = sender.channels.push_after(push.channel(),
                                      {static_cast<unsigned>(after.queue), after.position});
  } else if (after.position > 0) {
    push.add(acquiring(after));
  }
  Fence last;
  Count commands = 0;
  for (Bytes done; done < size;) {
    const VirtAddr there = to.address + done;
    const VirtAddr here = from.address + done;
    const Bytes part = std::min(size - done, block_size - std::max(there.offset_in(block_size),
                                                                   here.offset_in(block_size)));
    push.add(cmd::CopyToHost{
        {peer::address_in(target, frame_of(target, there)), frame_of(source, here), here, part}});
    done += part;
    if (++commands % commands_per_push == 0 || done == size) {
      last = sender.channels.submit(std::exchange(push, Push{push.channel()}));
      ++machine_.context.progress;
    }
  }
  return {last.channel, last.push, source};
}

// One buffer's upload overlaps the other's download, unless the CPU must encipher both.
void GroupStreams::copy_through_host(End to, End from, Bytes size) {
  const unsigned source = from.gpu.value();
  const unsigned target = to.gpu.value();
  std::array<Event, 2> uploaded{};
  for (Count i = 0; staging_size_ * i < size; ++i) {
    const Bytes done = staging_size_ * i;
    const Bytes part = std::min(staging_size_, size - done);
    const End buffer{staging_.at(i % 2), std::nullopt};
    wait(uploaded.at(i % 2));
    copy_with_host(source, buffer, {from.address + done, source}, part, guest_stream);
    of(source).wait(guest_stream);
    copy_with_host(target, {to.address + done, target}, buffer, part, guest_stream);
    uploaded.at(i % 2) = end_of(target, guest_stream);
  }
  of(target).wait(guest_stream);
}

void GroupStreams::launch(Count kernel, Stream stream) {
  peers_.guess.launched(gpu_of(stream), machine_.context.kernels.arguments_of(kernel));
  of(gpu_of(stream)).launch(kernel, stream);
}

Event GroupStreams::end_of(unsigned gpu, Stream stream) {
  const Fence last = of(gpu).last_of(stream);
  return {last.channel, last.push, gpu};
}

Event GroupStreams::record(Stream stream) {
  Event event = of(gpu_of(stream)).record(stream);
  event.gpu = gpu_of(stream);
  return event;
}

void GroupStreams::follow(Stream stream, Event event) {
  StreamDriver& own = of(gpu_of(stream));
  if (event.gpu == gpu_of(stream)) {
    own.follow(stream, event);
  } else if (peers_.has_link) {
    Push push = own.next_push(stream);
    push.add(acquiring(event));
    own.queue(stream, std::move(push));
  } else {
    wait(event); // only the host can check another GPU's semaphore
  }
}

void GroupStreams::follow_prefetches(Stream stream) {
  gpu_of(stream) == peers_.selected ? of(peers_.selected).follow_prefetches(stream)
                                    : follow(stream, record(Stream{}));
}

bool GroupStreams::idle() {
  return std::ranges::all_of(peers_.gpus, [](GpuDriver& gpu) { return gpu.streams()->idle(); });
}

void GroupStreams::forget_contents(VirtAddr first, Bytes size) {
  for (GpuDriver& gpu : peers_.gpus) {
    gpu.streams()->forget_contents(first, size);
  }
}

} // namespace laegis::uvm
