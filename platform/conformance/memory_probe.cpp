#include "platform/conformance/memory_probe.h"

#include "models/base/octets.h"
#include "models/cpu/host_memory.h"
#include "models/hbm/hbm.h"
#include "models/tlm/run_kernel.h"
#include "platform/conformance/protocol_checker.h"
#include "platform/conformance/rules.h"

#include <fmt/core.h>

namespace laegis::conformance {
namespace {

using Data = std::vector<std::byte>;

Data pattern(Bytes size, std::uint64_t seed) {
  Data data(size.value);
  for (std::size_t i = 0; i < data.size(); ++i) {
    data[i] = static_cast<std::byte>(RandomStream{seed}.word(i) | 1);
  }
  return data;
}

class MemoryProbe : public Component {
public:
  MemoryProbe(const sc_core::sc_module_name& name, Context& context, Memory& memory)
      : Component(name, context), memory_(memory) {
    socket_.bind(memory.port());
    start_thread("run", [this] { run(); });
  }

private:
  enum class Path : std::uint8_t { blocking, debug };

  void run() {
    const std::uint64_t end = memory_.size().value;
    // The second crosses a page, and is aligned to nothing.
    for (const auto& [address, size] : {std::pair{0UL, page_size}, std::pair{8_KiB .value - 3, 7_B},
                                        std::pair{end - page_size.value, page_size}}) {
      require(read(address, size) == Data(size.value), rules::memory, "does not start as zeros",
              address);
      Data data = pattern(size, address);
      send(tlm::TLM_WRITE_COMMAND, address, data, Path::blocking);
      require(read(address, size) == data, rules::memory, "did not return what was written",
              address);
      require(read(address, size, Path::debug) == data, rules::debug,
              "did not show a write to transport_dbg", address);
      check_dmi(address, data);
    }
    Data straddling(8);
    require(!send(tlm::TLM_READ_COMMAND, end - 4, straddling, Path::blocking), rules::response,
            "answered OK past its end", end - 4);
    check_byte_enables(16_KiB .value);
  }

  void check_dmi(std::uint64_t address, const Data& data) {
    Payload request;
    request.set_read();
    request.set_address(address);
    tlm::tlm_dmi dmi;
    if (socket_.request_dmi(request, dmi) && dmi.is_read_allowed()) {
      const std::size_t size =
          std::min<std::uint64_t>(data.size() - 1, dmi.get_end_address() - address) + 1;
      require(std::memcmp(dmi.get_dmi_ptr() + (address - dmi.get_start_address()), data.data(),
                          size) == 0,
              rules::dmi, "did not show a write through its DMI pointer", address);
    }
  }

  void check_byte_enables(std::uint64_t address) {
    std::array<unsigned char, 2> enables{TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
    Data data = pattern(2_B, address);
    const bool obeyed = send(tlm::TLM_WRITE_COMMAND, address, data, Path::blocking, enables);
    require(read(address, 2_B) == Data{obeyed ? data[0] : std::byte{}, std::byte{}},
            rules::response, "neither obeyed nor refused byte enables", address);
  }

  Data read(std::uint64_t address, Bytes size, Path path = Path::blocking) {
    Data data(size.value, std::byte{0xee});
    require(send(tlm::TLM_READ_COMMAND, address, data, path),
            path == Path::debug ? rules::debug : rules::memory,
            path == Path::debug ? "refused a debug read" : "refused a read", address);
    return data;
  }

  /// Without our extension, as a stranger's initiator would. True if the answer is OK.
  bool send(tlm::tlm_command command, std::uint64_t address, Data& data, Path path,
            std::span<unsigned char> enables = {}) {
    Payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(writable_octets(data));
    payload.set_data_length(static_cast<unsigned>(data.size()));
    payload.set_streaming_width(static_cast<unsigned>(data.size()));
    payload.set_byte_enable_ptr(enables.data());
    payload.set_byte_enable_length(static_cast<unsigned>(enables.size()));
    Attributes unused;
    socket_.forward({payload, unused, path == Path::debug}, global_time() + 1us);
    return payload.is_response_ok();
  }

  void require(bool held, const Rule& rule, std::string_view otherwise, std::uint64_t address) {
    if (!held) {
      throw Breach(rule,
                   fmt::format("{} {}, at address {:#x}", memory_.name(), otherwise, address));
    }
  }

  Memory& memory_;
  Initiator socket_{"socket"};
};

} // namespace

void probe_memories(const Config& config) {
  const ProtocolChecker checker;
  Context context{config};
  const std::unique_ptr<Memory> hbm = hbm_seam.make(config, "hbm", context);
  const std::unique_ptr<Memory> host = host_memory_seam.make(config, "host_memory", context);
  MemoryProbe hbm_probe{"hbm_probe", context, *hbm};
  MemoryProbe host_probe{"host_memory_probe", context, *host};
  run_kernel(to_sc(10ms)); // a memory may have a thread that never ends
  if (context.error) {
    std::rethrow_exception(context.error);
  }
}

} // namespace laegis::conformance
