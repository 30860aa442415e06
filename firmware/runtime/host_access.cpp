// The Runtime's loads and stores on the CPU, which fault as an application's would.
#include "firmware/runtime/runtime.h"
#include "models/base/util/errors.h"

namespace laegis {
namespace {

constexpr Count fault_limit = 1000;

/// False for a page fault.
bool extend_to(Time& end, std::optional<Time> done) {
  end = std::max(end, done.value_or(end));
  return done.has_value();
}

/// The smaller of the two strides is an element's size.
void copy_elements(ByteView from, Bytes from_stride, ByteSpan to, Bytes to_stride, Count count) {
  for (Count i = 0; i < count; ++i) {
    std::memcpy(&to[(to_stride * i).value], &from[(from_stride * i).value],
                std::min(from_stride, to_stride).value);
  }
}

} // namespace

template <class Span, class Attempt>
void Runtime::access(VirtAddr address, Span bytes, AccessType type, Attempt attempt) {
  const ScopedActivity activity{machine_, Activity::host};
  while (!bytes.empty()) {
    const Bytes size = within_page(address, size_of(bytes));
    for (Count faults = 0; !attempt(address, bytes.first(size.value)); ++faults) {
      if (faults == fault_limit) {
        throw RunError(
            {Status::stalled, "runtime",
             "the application waits for a page that the driver's fault handler never maps",
             address.value});
      }
      const ScopedActivity faulting{machine_, Activity::fault_pending};
      driver_.cpu_fault(address, type);
    }
    ++machine_.context.progress;
    address += size;
    bytes = bytes.subspan(size.value);
  }
}

void Runtime::store(Elements to, ByteView from, Content content) {
  std::vector<std::byte> padded;
  if (to.stride != to.size) {
    const Count count = size_of(from) / to.size;
    padded.resize((to.stride * count).value);
    copy_elements(from, to.size, padded, to.stride, count);
    from = padded;
  }
  access(to.first, from, AccessType::write,
         [&](VirtAddr at, ByteView part) { return machine_.hal.store(at, part, content); });
}

void Runtime::load(Elements from, ByteSpan into) {
  const Count count = from.stride != from.size ? size_of(into) / from.size : 0;
  std::vector<std::byte> padded((from.stride * count).value);
  access(from.first, count > 0 ? padded : into, AccessType::read,
         [&](VirtAddr at, ByteSpan part) { return machine_.hal.load(at, part); });
  copy_elements(padded, from.stride, into, from.size, count);
}

Time Runtime::start_store(VirtAddr to, ByteView from, Content content, Time at) {
  Time end = at;
  access(to, from, AccessType::write, [&](VirtAddr address, ByteView part) {
    return extend_to(end, machine_.hal.start_store(address, part, content, at));
  });
  return end;
}

Time Runtime::start_load(VirtAddr from, ByteSpan into, Time at) {
  Time end = at;
  access(from, into, AccessType::read, [&](VirtAddr address, ByteSpan part) {
    return extend_to(end, machine_.hal.start_load(address, part, at));
  });
  return end;
}

} // namespace laegis
