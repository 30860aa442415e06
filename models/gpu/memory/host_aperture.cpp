#include "models/gpu/memory/host_aperture.h"

#include "models/abi/page_table.h"
#include "models/abi/peers.h"
#include "models/base/config/former_value.h"
#include "models/tlm/direct_port.h"

namespace laegis {
namespace {

const Param<Count> remote_requests{
    every_model,
    "gpu.remote.requests",
    "256",
    {"1", "65536"},
    "Requests of up to 128 B that kernels can have in flight to host memory."};
const FormerValue former_remote_requests{every_model, remote_requests.key(), "256"};

constexpr Bytes largest_request = 128_B; // a cache line

bool is_remote(const Extent& extent) { return extent.address >= mmu::host_aperture.value; }

} // namespace

HostAperture::HostAperture(const sc_core::sc_module_name& name, Context& context,
                           Callee<MemoryAccess>& hbm, Count peer_requests)
    : Component(name, context), to_host_{std::vector<Time>(context.config[remote_requests])},
      to_peers_{std::vector<Time>(peer_requests)},
      bytes_(context.stats.counter("gpu.remote.bytes")) {
  hbm.intercept([this](MemoryAccess& request, Time at, const auto& next) {
    return std::ranges::none_of(request.extents, is_remote) ? next(request, at)
                                                            : divide(request, at, next);
  });
}

Time HostAperture::divide(MemoryAccess& request, Time at,
                          const Callee<MemoryAccess>::Handler& hbm) {
  Time done = at;
  std::vector<Extent> local;
  for (const Extent& extent : request.extents) {
    if (is_remote(extent)) {
      done = std::max(done, send(request.access, extent, at));
    } else {
      local.push_back(extent);
    }
  }
  if (!local.empty()) {
    const std::span<const Extent> all = std::exchange(request.extents, local);
    done = std::max(done, hbm(request, at));
    request.extents = all;
  }
  return done;
}

// An atomic is a read and then a write of its whole element.
Time HostAperture::send(const Access& access, const Extent& extent, Time at) {
  const HostAddr first{extent.address - mmu::host_aperture.value};
  std::vector<std::byte> bytes(extent.size.value);
  const auto request_each_line = [&](Time start, const auto& request) {
    Time done = start;
    for (Bytes offset, size; offset < extent.size; offset += size) {
      size = std::min(extent.size - offset,
                      largest_request - (first + offset).offset_in(largest_request));
      Time& slot = (first < peer::first_window ? to_host_ : to_peers_).take();
      slot = request((first + offset).value, ByteSpan{bytes}.subspan(offset.value, size.value),
                     std::max(start, slot));
      done = std::max(done, slot);
    }
    bytes_ += extent.size.value;
    return done;
  };
  if (access.type != AccessType::write) {
    at = request_each_line(at, [&](std::uint64_t address, ByteSpan line, Time start) {
      return host.read(address, line, start, {.cargo = DmaKind::remote}).done;
    });
  }
  if (extent.data != nullptr) {
    apply_access(bytes.data(), extent, access.type, access.combine);
  }
  if (access.type != AccessType::read) {
    const Content content = extent.data != nullptr ? Content::bytes : Content::elided;
    at = request_each_line(at, [&](std::uint64_t address, ByteSpan line, Time start) {
      return host.write(address, line, start,
                        {.content = content, .cargo = DmaKind::remote, .secret = true});
    });
  }
  return at;
}

} // namespace laegis
