#include "firmware/uvm/copy/stream_driver.h"

#include "models/base/config/former_value.h"
#include "models/base/util/errors.h"

namespace laegis::uvm {
namespace {

constexpr Range up_to_a_second{"0ns", "1s"};
const Param<Time> pageable_upload{driver_model, "runtime.copy.pageable_upload", "0ns",
                                  up_to_a_second,
                                  "Host time that a call pays to copy from pageable memory."};
const Param<Time> pageable_download{driver_model, "runtime.copy.pageable_download", "0ns",
                                    up_to_a_second, "The same, to pageable memory."};
const Param<Time> secure_pageable{driver_model, "runtime.copy.secure_pageable", "0ns",
                                  up_to_a_second, "What CC adds to those."};
const Param<Time> secure_first_call{
    driver_model, "runtime.copy.secure_first_call", "0ns", up_to_a_second,
    "What CC adds to the first copy in each direction, whose code and keys are not yet cached."};
const FormerValue former_secure_first_call{driver_model, "runtime.copy.secure_first_call", "0ns"};
const Param<Bytes> inline_limit{
    driver_model,
    "runtime.copy.inline_limit",
    "0B",
    {"0B", "1GiB"},
    "A pageable upload up to this size is first copied aside, as if into the command stream."};
const Param<Rate> inline_rate{driver_model,
                              "runtime.copy.inline_rate",
                              "8GB/s",
                              {"1MB/s", "10TB/s"},
                              "The rate of that copy."};
const Param<bool> secure_drain{driver_model, "runtime.copy.secure_drain", false,
                               "Whether under CC an asynchronous copy holds the host until its "
                               "stream's earlier work has ended."};
const FormerValue former_secure_drain{driver_model, "runtime.copy.secure_drain", "false"};
const Param<bool> during_copies{driver_model, "driver.preencrypt.during_copies", false,
                                "Whether an explicit copy starts the helpers, as a launch does."};
const Param<Count> allocation_accesses{
    driver_model,
    "driver.allocation_accesses",
    "0",
    {"0", "1000"},
    "Register reads of each allocation or free of device or pinned memory."};
const Param<Time> secure_context{
    driver_model,
    "driver.secure_context",
    "0ns",
    {"0ns", "5s"},
    "What CC mode adds to creating the context, in the first call of the explicit path."};

Fence fence_of(Event event) { return {static_cast<unsigned>(event.queue), event.position}; }

bool is_on_host(MemoryKind memory_kind) {
  return memory_kind == MemoryKind::pinned || memory_kind == MemoryKind::pageable;
}

} // namespace

StreamDriver::StreamDriver(const Copier::Parts& parts, Migrator& migrator, Helpers& helpers)
    : parts_(parts), migrator_(migrator), helpers_(helpers),
      confidential_(parts.machine.hal.read(reg::confidential) != 0) {
  const Config& config = parts.machine.context.config;
  if (block_size % config[copy_chunk] != 0_B) {
    config.refuse(copy_chunk.key(), "must be a power of two");
  }
  parts.machine.hal.sleep(confidential_ ? config[secure_context] : Time{});
  parts.channels.open_user_channels();
  last_of(Stream{}) = parts.channels.last_of(parts.channels.compute_channel());
  copier_ = copier_seam.make(config, parts);
  if (copier_->shares_domain() != parts.transfer.shares_domain()) {
    config.refuse("runtime.copy.model",
                  "does not go with this driver.transfer.model: both or neither must move the "
                  "CPU's ciphertext, as 'shadow' and 'shared-domain' do");
  }
}

VirtAddr StreamDriver::allocate(Bytes size, MemoryKind memory_kind) {
  read_allocation_registers(memory_kind);
  parts_.lock.lock();
  const VirtAddr base = parts_.space.allocate(size, memory_kind);
  populate(parts_.space.blocks_of(base));
  parts_.lock.unlock();
  return base;
}

void StreamDriver::populate(const std::vector<VaBlock*>& blocks) {
  if (blocks.front()->residence == MemoryKind::device) {
    migrator_.pin_on_gpu(blocks);
  } else {
    for (VaBlock* block : blocks) {
      migrator_.to_cpu(*block, block->all(), block->all());
      ++parts_.machine.context.progress; // clearing a huge buffer takes seconds
    }
  }
}

void StreamDriver::release(const std::vector<VaBlock*>& blocks) {
  if (!blocks.front()->is_peers &&
      (blocks.front()->residence == MemoryKind::device || blocks.front()->gpu == 0)) {
    read_allocation_registers(blocks.front()->residence);
  }
  parts_.machine.hal.synchronize();
  for (VaBlock* block : blocks) {
    copier_->host_freed(*block);
  }
}

void StreamDriver::cpu_fault(VaBlock& block, VirtAddr address) {
  if (!is_on_host(block.residence)) {
    device_error("driver", "the application touched device memory", address.value);
  }
  // The page was sealed ahead. Whoever writes one page of a buffer will write its neighbours.
  host_changed(block, block.all());
}

void StreamDriver::read_allocation_registers(MemoryKind memory_kind) {
  const Count accesses =
      memory_kind == MemoryKind::pageable ? 0 : parts_.machine.context.config[allocation_accesses];
  for (Count i = 0; i < accesses; ++i) {
    parts_.machine.hal.read(reg::memory_size);
  }
}

void StreamDriver::copy(VirtAddr to, VirtAddr from, Bytes size, Stream stream) {
  const CopyJob job = job_for(to, from, size, stream);
  if (parts_.machine.context.config[during_copies]) {
    helpers_.launched({});
  }
  if (!copier_->is_asynchronous(job) ||
      (confidential_ && parts_.machine.context.config[secure_drain])) {
    parts_.channels.wait(job.after);
  }
  const ScopedStage copying{parts_.machine, Stage::copy};
  parts_.machine.hal.work(call_time(job, size));
  last_of(stream) = copier_->copy(job);
  if (job.direction == Direction::d2h) {
    host_written(to, size);
    copier_->downloaded(job);
  }
}

CopyJob StreamDriver::job_for(VirtAddr to, VirtAddr from, Bytes size, Stream stream) {
  const MemoryKind source = block_at(from, size).residence;
  const MemoryKind destination = block_at(to, size).residence;
  const bool is_upload = destination == MemoryKind::device;
  if (is_upload ? !is_on_host(source) : source != MemoryKind::device || !is_on_host(destination)) {
    device_error("driver", "a copy goes between device memory and pinned or pageable memory",
                 to.value);
  }

  CopyJob job{is_upload ? Direction::h2d : Direction::d2h,
              is_upload ? source : destination,
              {},
              last_of(stream)};
  const Bytes chunk = parts_.machine.context.config[copy_chunk];
  for (Bytes done; done < size; done += job.pieces.back().size) {
    const VirtAddr host = (is_upload ? from : to) + done;
    const VirtAddr device = (is_upload ? to : from) + done;
    const Bytes offset = device.offset_in(block_size);
    job.pieces.push_back(
        {parts_.space.find(host), host, *parts_.space.find(device)->chunk + offset,
         std::min({size - done, chunk - host.offset_in(chunk), block_size - offset}), device});
  }
  return job;
}

VaBlock& StreamDriver::block_at(VirtAddr address, Bytes size) {
  if (!parts_.space.holds(address, size)) {
    device_error("driver", "a copy covers memory that is not in one allocation", address.value);
  }
  return *parts_.space.find(address);
}

Time StreamDriver::call_time(const CopyJob& job, Bytes size) {
  const Config& config = parts_.machine.context.config;
  const bool is_first = directions_used_.insert(job.direction).second;
  Time time = confidential_ ? config[secure_copy_call] : Time{};
  time += confidential_ && is_first ? config[secure_first_call] : Time{};
  if (job.residence == MemoryKind::pageable) {
    const bool is_upload = job.direction == Direction::h2d;
    time += config[is_upload ? pageable_upload : pageable_download];
    time += confidential_ ? config[secure_pageable] : Time{};
    time += is_upload && size <= config[inline_limit] ? size / config[inline_rate] : Time{};
  }
  return time;
}

void StreamDriver::launch(Count kernel, Stream stream) {
  helpers_.launched(parts_.machine.context.kernels.arguments_of(kernel));
  Push push = next_push(stream);
  push.add(cmd::Launch{kernel});
  queue(stream, std::move(push));
}

Event StreamDriver::record(Stream stream) {
  const Fence marker = queue(stream, next_push(stream));
  return {marker.channel, marker.push};
}

void StreamDriver::follow(Stream stream, Event event) {
  Push push = next_push(stream);
  push.add(cmd::Acquire{event.queue, event.position});
  queue(stream, std::move(push));
}

void StreamDriver::follow_prefetches(Stream stream) {
  Push barrier = next_push(stream);
  parts_.lock.lock();
  parts_.channels.order_after_copies(barrier);
  parts_.lock.unlock();
  queue(stream, std::move(barrier));
}

void StreamDriver::wait(Event event) { parts_.channels.wait(fence_of(event)); }
void StreamDriver::wait(Stream stream) { parts_.channels.wait(last_of(stream)); }
bool StreamDriver::idle() { return parts_.channels.user_channels_are_idle(); }

void StreamDriver::forget_contents(VirtAddr first, Bytes size) {
  if (!is_on_host(block_at(first, size).residence)) {
    return;
  }
  for (const auto& [block, pages] : parts_.space.pages_in(first, size)) {
    block->cached -= pages;
  }
  host_written(first, size);
}

void StreamDriver::host_written(VirtAddr first, Bytes size) {
  parts_.lock.lock();
  for (const auto& [block, pages] : parts_.space.pages_in(first, size)) {
    host_changed(*block, pages);
  }
  parts_.lock.unlock();
  helpers_.wake_if_useful();
}

void StreamDriver::host_changed(VaBlock& block, const PageMask& pages) {
  parts_.transfer.host_copy_changed(block, pages);
  copier_->host_changed(block, pages);
  map_for_cpu(parts_.machine.hal, block);
}

Push StreamDriver::next_push(Stream stream) {
  return parts_.channels.push_after(parts_.channels.channel_of(stream), last_of(stream));
}

Fence StreamDriver::queue(Stream stream, Push push) {
  ++parts_.machine.context.progress;
  return last_of(stream) = parts_.channels.submit(std::move(push));
}

Fence& StreamDriver::last_of(Stream stream) { return last_[stream.index]; }

} // namespace laegis::uvm
