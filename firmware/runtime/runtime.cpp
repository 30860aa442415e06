#include "firmware/runtime/runtime.h"

#include "models/base/errors.h"

namespace laegis {
namespace {

const Param<Time> allocation_time{every_model,
                                  "runtime.allocation_time",
                                  "20us",
                                  {"0ns", "1s"},
                                  "Host time of a managed allocation or a free."};
const Param<Time> launch_time{every_model,
                              "runtime.launch_time",
                              "4us",
                              {"0ns", "1s"},
                              "Host time of a launch call, before the driver's push."};

constexpr Count fault_limit = 1000;

} // namespace

Runtime::Runtime(Machine machine, Driver& driver)
    : machine_(machine), driver_(driver), real_data_(machine.context.real_data()),
      allocation_time_(machine.context.config[allocation_time]),
      launch_time_(machine.context.config[launch_time]),
      allocated_(machine.context.stats.counter("runtime.allocated_bytes")),
      launches_(machine.context.stats.counter("runtime.launches")),
      in_launch_(machine.context.stats.timer("runtime.launch_ns")) {}

VirtAddr Runtime::allocate_bytes(Bytes size) {
  const Doing doing{machine_, Activity::allocation};
  machine_.hal.work(allocation_time_);
  allocated_ += size.value;
  ++machine_.context.progress;
  return driver_.allocate(std::max(size, 1_B));
}

void Runtime::populate_on_gpu(VirtAddr base, Bytes size) {
  synchronize();
  const Doing doing{machine_, Activity::allocation};
  driver_.prefetch(base, size, Processor::gpu);
  driver_.synchronize();
}

void Runtime::free_bytes(VirtAddr base) {
  synchronize();
  const Doing doing{machine_, Activity::allocation};
  machine_.hal.work(allocation_time_);
  driver_.free(base);
  ++machine_.context.progress;
}

template <class Span, class Attempt>
void Runtime::access(VirtAddr address, Span bytes, AccessType type, Attempt attempt) {
  const Doing doing{machine_, Activity::host};
  while (!bytes.empty()) {
    const Bytes size = std::min(size_of(bytes), page_size - address.offset_in(page_size));
    for (Count faults = 0; !attempt(address, bytes.first(size.value)); ++faults) {
      if (faults == fault_limit) {
        throw RunError(
            {Status::stalled, "runtime",
             "the application waits for a page that the driver's fault handler never maps",
             address.value});
      }
      const Doing faulting{machine_, Activity::fault_pending};
      driver_.cpu_fault(address, type);
    }
    ++machine_.context.progress;
    address += size;
    bytes = bytes.subspan(size.value);
  }
}

void Runtime::store(VirtAddr address, ByteView from, Content content) {
  access(address, from, AccessType::write,
         [&](VirtAddr at, ByteView part) { return machine_.hal.store(at, part, content); });
}

void Runtime::load(VirtAddr address, ByteSpan into) {
  access(address, into, AccessType::read,
         [&](VirtAddr at, ByteSpan part) { return machine_.hal.load(at, part); });
}

void Runtime::begin_gpu_work() {
  Hal& hal = machine_.hal;
  if (!machine_.context.region.started()) {
    driver_.prepare();
    hal.synchronize();
    machine_.context.region.start(hal.now());
  }
  if (!kernels_in_flight_) {
    kernels_in_flight_.emplace(machine_, Activity::launch);
  }
  ++machine_.context.progress;
}

void Runtime::launch(Kernel kernel) {
  Hal& hal = machine_.hal;
  begin_gpu_work();
  const Time start = hal.now();
  hal.work(launch_time_);
  driver_.launch(machine_.context.kernels.add(std::move(kernel)));
  ++launches_;
  in_launch_ += hal.now() - start;
  machine_.context.probes.span({"application", "launch", start, hal.now()});
}

void Runtime::synchronize() {
  if (kernels_in_flight_) {
    driver_.synchronize();
    kernels_in_flight_.reset();
    machine_.hal.synchronize();
    machine_.context.region.extend_to(machine_.hal.now());
  }
}

RandomStream Runtime::random(std::string_view name) const {
  return machine_.context.random("input " + std::string{name});
}

} // namespace laegis
