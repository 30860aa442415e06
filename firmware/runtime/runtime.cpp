#include "firmware/runtime/runtime.h"

#include "firmware/runtime/untimed.h"
#include "models/base/util/errors.h"

namespace laegis {
namespace {

const Param<Time> allocation_time{
    every_model,
    "runtime.allocation_time",
    "20us",
    {"0ns", "1s"},
    "Host time of an allocation or a free, besides the driver's work."};
const Param<Time> launch_time{every_model,
                              "runtime.launch_time",
                              "4us",
                              {"0ns", "1s"},
                              "Host time of a launch call, before the driver's push."};

const Param<Time> page_pinning{every_model,
                               "runtime.page_pinning",
                               "0ns",
                               {"0ns", "1ms"},
                               "What each page adds to an allocation of pinned memory."};
const Param<Time> first_launch{every_model,
                               "runtime.first_launch",
                               "0ns",
                               {"0ns", "1s"},
                               "What loading its module adds to a kernel's first launch."};
const Param<Bytes> module_buffer{
    every_model,
    "runtime.module_buffer",
    "0B",
    {"0B", "64MiB"},
    "Memory that each module is loaded through, which a TD must first make shared."};

const Param<bool> preloaded{
    every_model, "runtime.preload", false,
    "Whether managed arrays move to the GPU before the measured region, which then times kernels."};

/// The watchdog must see that this is no stall.
void work_in_steps(Machine machine, Time duration) {
  const Time step = std::clamp<Time>(duration / 1000, 500us, 1s);
  for (Time left = duration; left > Time{}; left -= step) {
    machine.hal.work(std::min(left, step));
    ++machine.context.progress;
  }
}

/// Spends a time, or if that is negative, takes it off the work that is done while this lives.
class Adjustment {
public:
  Adjustment(Machine machine, Time duration) {
    if (duration < Time{}) {
      waiver_.emplace(machine.hal, -duration);
    }
    work_in_steps(machine, duration);
  }

private:
  std::optional<Waiver> waiver_;
};

} // namespace

Runtime::Runtime(Machine machine, Driver& driver)
    : machine_(machine), driver_(driver),
      allocator_(allocator_seam.make(machine.context.config, machine.context.config)),
      real_data_(machine.context.real_data()),
      allocation_time_(machine.context.config[allocation_time]),
      launch_time_(machine.context.config[launch_time]),
      launches_(machine.context.stats.counter("runtime.launches")),
      in_launch_(machine.context.stats.timer("runtime.launch_ns")),
      copies_(machine.context.stats.counter("runtime.copies")),
      bytes_copied_(machine.context.stats.counter("runtime.copy_bytes")),
      in_copy_(machine.context.stats.timer("runtime.copy_ns")) {
  machine.context.stats.gauge("runtime.allocated_bytes", [this] { return allocated_.value; });
}

Streams& Runtime::streams() {
  Streams* streams = driver_.streams();
  if (streams == nullptr) {
    machine_.context.config.refuse(
        "driver.model",
        "this driver has managed memory and one stream only, and the workload needs more");
  }
  return *streams;
}

GpuGroup& Runtime::group_with(unsigned gpu) {
  if (gpu >= gpu_count()) {
    machine_.context.config.refuse("gpu.count", "the workload asks for GPU " + std::to_string(gpu) +
                                                    ", and has " + std::to_string(gpu_count()) +
                                                    ", numbered from 0");
  }
  GpuGroup* group = driver_.group();
  if (group == nullptr) {
    machine_.context.config.refuse("driver.model",
                                   "this driver has one GPU only, and the workload needs more");
  }
  return *group;
}

void Runtime::select_gpu(unsigned gpu) {
  if (gpu != selected_) {
    group_with(gpu).select(gpu);
    selected_ = gpu;
    has_selected_ = true;
  }
}

bool Runtime::has_peer_link() { return gpu_count() > 1 && group_with(0).has_link(); }

bool Runtime::enable_peer(unsigned peer) {
  if (peer == selected_ || !group_with(peer).has_link()) {
    return false;
  }
  const ScopedStage calling{machine_, Stage::other_call};
  group_with(peer).enable_peer(peer);
  return true;
}

VirtAddr Runtime::allocate_bytes(Bytes size, MemoryKind memory_kind) {
  const ScopedStage calling{machine_, Stage::other_call};
  const ScopedActivity activity{machine_, Activity::allocation};
  size = std::max(size, 1_B);
  machine_.hal.work(memory_kind == MemoryKind::pageable ? Time{} : allocation_time_);
  if (memory_kind == MemoryKind::pinned) {
    work(times(machine_.context.config[page_pinning], divide_up(size, page_size)));
  }
  allocated_ += size;
  ++machine_.context.progress;
  if (memory_kind != MemoryKind::managed) {
    const VirtAddr base = streams().allocate(size, memory_kind);
    if (memory_kind == MemoryKind::device) {
      owners_[base] = {size, selected_};
    }
    return base;
  }
  return managed_.insert_or_assign(driver_.allocate(size), size).first->first;
}

VirtAddr Runtime::allocate_managed(Count size, const Layout& layout) {
  const VirtAddr base = allocate_bytes(layout.stride * size, MemoryKind::managed);
  if (!layout.confidential) {
    driver_.advise(base, managed_.at(base), Advice::not_confidential);
  }
  return base;
}

void Runtime::preload() {
  if (has_selected_) {
    machine_.context.config.refuse(preloaded.key(),
                                   "cannot know which of several GPUs is to have an array");
  }
  for (const auto& [base, size] : managed_) {
    driver_.prefetch(base, size, Processor::gpu);
    ++machine_.context.progress;
  }
  driver_.synchronize();
}

void Runtime::populate_on_gpu(VirtAddr base, Bytes size) {
  synchronize();
  const ScopedActivity activity{machine_, Activity::allocation};
  driver_.prefetch(base, size, Processor::gpu);
  driver_.synchronize();
}

void Runtime::free_bytes(VirtAddr base) {
  const ScopedStage calling{machine_, Stage::other_call};
  synchronize();
  const ScopedActivity activity{machine_, Activity::allocation};
  machine_.hal.work(allocation_time_);
  driver_.free(base);
  managed_.erase(base);
  owners_.erase(base);
  ++machine_.context.progress;
}

void Runtime::await_other_tenants() {
  if (await_start_) {
    std::exchange(await_start_, {})();
  }
}

void Runtime::begin_gpu_work(std::optional<Stream> stream) {
  Hal& hal = machine_.hal;
  if (stream && !unmeasured_) {
    used_gpus_.insert(stream->index == 0 ? selected_ : stream->gpu);
  }
  if (!measured_from_ && !unmeasured_) {
    await_other_tenants();
    if (machine_.context.config[preloaded]) {
      preload();
    }
    driver_.prepare();
    hal.synchronize();
    measured_from_ = measured_until_ = hal.now();
    if (!machine_.context.region.started()) { // by another tenant
      machine_.context.region.start(hal.now());
    }
  }
  if (!gpu_work_in_flight_) {
    gpu_work_in_flight_.emplace(machine_, Activity::launch);
  }
  ++machine_.context.progress;
}

void Runtime::launch(Kernel kernel, Stream stream) {
  Hal& hal = machine_.hal;
  Streams* other_stream = stream.index == 0 ? nullptr : &streams();
  begin_gpu_work(stream);
  const Time start = hal.now();
  {
    const ScopedStage calling{machine_, Stage::launch_call};
    load_module_of(kernel, stream.index == 0 ? selected_ : stream.gpu);
    const Adjustment adjusted{machine_, launch_time_ + std::exchange(extra_, {})};
    const Count handle = machine_.context.kernels.add(std::move(kernel));
    other_stream != nullptr ? other_stream->launch(handle, stream) : driver_.launch(handle);
  }
  ++launches_;
  in_launch_ += hal.now() - start;
  machine_.context.probes.stage({hal.now(), Stage::kernel_in_flight, true});
  machine_.context.probes.span({"application", "launch", start, hal.now()});
}

void Runtime::hold(Stream stream, Kernel kernel) {
  begin_gpu_work(stream);
  const Untimed no_call{*this};
  streams().launch(machine_.context.kernels.add(std::move(kernel)), stream);
  machine_.context.probes.stage({now(), Stage::kernel_in_flight, true});
}

void Runtime::load_module_of(const Kernel& kernel, unsigned gpu) {
  if (loaded_kernels_.insert({gpu, kernel.name}).second) {
    const Config& config = machine_.context.config;
    extra_ += config[first_launch]; // which a replay may have taken back
    if (config[module_buffer] > 0_B) {
      module_buffers_.allocate(config[module_buffer], Sharing::shared);
    }
  }
}

void Runtime::copy_bytes(Extent to, Extent from, Stream stream, bool blocking) {
  if (to.size != from.size) {
    device_error("runtime", "a copy's two arrays differ in size", to.first.value);
  }
  Streams& path = streams();
  Hal& hal = machine_.hal;
  begin_gpu_work(stream);
  for (const VirtAddr end : {to.first, from.first}) {
    const auto after = owners_.upper_bound(end);
    if (!unmeasured_ && after != owners_.begin() &&
        end - std::prev(after)->first < std::prev(after)->second.size) {
      used_gpus_.insert(std::prev(after)->second.gpu);
    }
  }
  const Time start = hal.now();
  {
    const ScopedStage calling{machine_, Stage::other_call};
    const ScopedActivity activity{machine_, Activity::host};
    std::optional<ScopedStage> copying;
    if (blocking) {
      path.wait(stream);
      copying.emplace(machine_, Stage::copy);
    }
    const Adjustment adjusted{machine_, std::exchange(extra_, {})};
    if (to.size > 0_B) {
      path.copy(to.first, from.first, to.size, stream);
    }
    if (blocking) {
      path.wait(stream);
    }
  }
  note_copy(to.size, start, blocking);
}

void Runtime::note_copy(Bytes size, Time start, bool blocking) {
  ++copies_;
  bytes_copied_ += size.value;
  in_copy_ += now() - start;
  machine_.context.probes.span({"application", "copy", start, now()});
  if (blocking) {
    end_gpu_work_if_idle();
  }
}

void Runtime::stand_in_for_copy(Bytes size, Time duration, std::optional<Stream> stream) {
  begin_gpu_work();
  const Time start = now();
  {
    const ScopedStage calling{machine_, Stage::other_call};
    if (stream) {
      streams().wait(*stream);
    }
    const ScopedStage copying{machine_, Stage::copy};
    work(duration);
  }
  note_copy(size, start, stream.has_value());
}

Event Runtime::record(Stream stream) {
  if (!unmeasured_) { // or the wait would lie between a program's two events
    await_other_tenants();
  }
  const ScopedStage calling{machine_, Stage::other_call};
  const Adjustment adjusted{machine_, std::exchange(extra_, {})};
  return streams().record(stream);
}

void Runtime::stream_wait_event(Stream stream, Event event) {
  const ScopedStage calling{machine_, Stage::other_call};
  streams().follow(stream, event);
}

void Runtime::synchronize() {
  if (gpu_work_in_flight_) {
    const ScopedStage calling{machine_, Stage::other_call};
    driver_.synchronize();
    gpu_work_in_flight_.reset();
    machine_.hal.synchronize();
    if (!unmeasured_) {
      measured_until_ = now();
      machine_.context.region.extend_to(measured_until_);
    }
  }
}

void Runtime::synchronize(Stream stream) {
  const ScopedStage calling{machine_, Stage::other_call};
  streams().wait(stream);
  end_gpu_work_if_idle();
}

void Runtime::synchronize(Event event) {
  const ScopedStage calling{machine_, Stage::other_call};
  streams().wait(event);
  end_gpu_work_if_idle();
}

void Runtime::end_gpu_work_if_idle() {
  if (streams().idle()) {
    synchronize();
  }
}

void Runtime::measure(bool on) {
  synchronize();
  if (on) {
    unmeasured_.reset();
  } else if (!unmeasured_) {
    unmeasured_.emplace(machine_, Stage::unmeasured);
  }
}

void Runtime::measure_on_host(const std::function<void()>& body) {
  begin_gpu_work();
  body();
  synchronize();
}

void Runtime::work(Time duration) {
  const ScopedActivity activity{machine_, Activity::host};
  work_in_steps(machine_, duration);
}

RandomStream Runtime::random(std::string_view name) const {
  return machine_.context.common_random("input " + std::string{name});
}

} // namespace laegis
