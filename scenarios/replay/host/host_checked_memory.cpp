#include "scenarios/replay/host/host_checked_memory.h"

#include <fmt/format.h>

namespace laegis::traces {
namespace {

template <class Visit>
void for_each_page(TraceAddr first, Bytes size, Visit visit) {
  for (Bytes done; done < size;) {
    const Bytes part = within_page(first + done, size - done);
    visit(first + done, part);
    done += part;
  }
}

template <class Visit>
void for_each_input_page(const Footprint& footprint, Visit visit) {
  footprint.for_each_input([&](TraceAddr first, Bytes size) { for_each_page(first, size, visit); });
}

/// Only an array tells a workload the data mode, and Footprint keeps its arrays to itself.
bool payload_has_data(Runtime& runtime) { return runtime.allocate<std::byte>(1).has_data; }

} // namespace

CheckedMemory::CheckedMemory(Runtime& runtime, Verifier& verifier, const Footprint& footprint)
    : runtime_(runtime), verifier_(verifier), footprint_(footprint),
      has_data_(payload_has_data(runtime)), random_(runtime.random("host memory")) {
  for_each_input_page(footprint_, [&](TraceAddr page, Bytes size) { store_seeded(page, size); });
}

void CheckedMemory::load(TraceAddr first, Bytes size, Count line) {
  for_each_page(first, size, [&](TraceAddr at, Bytes part) {
    check(has_data_ ? fmt::format("line {}: the load from {:#x}", line, at.value) : "", at, part);
  });
}

void CheckedMemory::store(TraceAddr first, ByteView data) {
  for_each_page(first, size_of(data), [&](TraceAddr at, Bytes part) {
    const ByteView bytes = data.subspan((at - first).value, part.value);
    runtime_.write(array_at(at, part), 0, bytes);
    if (has_data_) {
      std::ranges::copy(bytes, shadow_of(at, part).begin());
    }
  });
}

void CheckedMemory::store_seeded(TraceAddr first, Bytes size) {
  seeded_.resize(divide_up(size.value, sizeof(std::uint64_t)));
  if (has_data_) {
    std::ranges::generate(seeded_, [&] { return random_.word(words_drawn_++); });
  }
  store(first, std::as_bytes(std::span{seeded_}).first(size.value));
}

void CheckedMemory::check_every_page() {
  for_each_input_page(footprint_, [&](TraceAddr page, Bytes size) {
    check(fmt::format("at the end, the page at {:#x}", page.value), page, size);
  });
}

Array<std::byte> CheckedMemory::array_at(TraceAddr first, Bytes size) const {
  return {footprint_.translate(first), size.value, has_data_};
}

ByteSpan CheckedMemory::shadow_of(TraceAddr first, Bytes size) {
  if (!has_data_) {
    return {};
  }
  PageBuffer& page = shadow_[first.value / page_size.value];
  return ByteSpan{page}.subspan(first.offset_in(page_size).value, size.value);
}

void CheckedMemory::check(std::string_view name, TraceAddr first, Bytes size) {
  const ByteView expected = shadow_of(first, size);
  verifier_.check(name, array_at(first, size), [&](Count i) { return expected[i]; });
}

} // namespace laegis::traces
