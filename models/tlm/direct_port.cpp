#include "models/tlm/direct_port.h"

#include <algorithm>

namespace laegis {

Time DirectPort::transfer(std::span<const Extent> extents, AccessType type, AtomicOp combine,
                          Time at) {
  if (!covers(extents.front())) [[unlikely]] {
    ask_for_dmi(extents.front().address);
  }
  std::uint64_t first = ~std::uint64_t{0};
  std::uint64_t end = 0;
  std::uintptr_t any_data = 0;
  for (const Extent& extent : extents) {
    first = std::min(first, extent.address);
    end = std::max(end, extent.address + extent.size.value);
    any_data |= reinterpret_cast<std::uintptr_t>(extent.data);
  }
  if (!covers({first, Bytes{end - first}, nullptr})) [[unlikely]] {
    return transport(extents, type, combine, at);
  }
  auto* memory = reinterpret_cast<std::byte*>(dmi_.get_dmi_ptr());
  for (const Extent& extent : extents.first(any_data != 0 ? extents.size() : 0)) {
    if (extent.data != nullptr) {
      apply_access(memory + (extent.address - dmi_.get_start_address()), extent, type, combine);
    }
  }
  const bool write = type != AccessType::read;
  if (meter_ == nullptr) {
    return at + from_sc(write ? dmi_.get_write_latency() : dmi_.get_read_latency());
  }
  if (write) {
    meter_->note_written(extents);
  }
  return meter_->book(extents, write, at);
}

void DirectPort::invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) {
  granted_ = has_asked_ = false;
}

[[gnu::noinline]] void DirectPort::ask_for_dmi(std::uint64_t address) {
  Payload request;
  auto* sideband = new Sideband; // the payload frees its extensions
  request.set_extension(sideband);
  request.set_read();
  request.set_address(address);
  dmi_.init();
  granted_ = request_dmi(request, dmi_) && dmi_.is_read_write_allowed();
  meter_ = sideband->meter;
  books_as_transport_ =
      meter_ != nullptr && own_target() != nullptr && meter_->books_as(*own_target());
  has_asked_ = true;
}

Time DirectPort::read_and_ask(std::uint64_t address, ByteSpan into, Time at) {
  const Time done = read(address, into, at).done;
  if (!has_asked_) {
    ask_for_dmi(address);
  }
  return done;
}

[[gnu::noinline]] Time DirectPort::transport(std::span<const Extent> extents, AccessType type,
                                             AtomicOp combine, Time at) {
  Time done = at;
  for (const Extent& extent : extents) {
    done = std::max(done, transport(extent, type, combine, at));
  }
  return done;
}

Time DirectPort::transport(const Extent& extent, AccessType type, AtomicOp combine, Time at) {
  scratch_.resize(extent.size.value);
  const bool elided = extent.data == nullptr;
  if (type != AccessType::write) {
    at = read(extent.address, scratch_, at).done;
  }
  if (!elided) {
    apply_access(scratch_.data(), extent, type, combine);
  }
  if (type != AccessType::read) {
    at =
        write(extent.address, scratch_, at, {.content = elided ? Content::elided : Content::bytes});
  }
  return at;
}

} // namespace laegis
