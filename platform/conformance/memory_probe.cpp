#include "platform/conformance/memory_probe.h"

#include "models/base/crypto/octets.h"
#include "models/hbm/hbm.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/run_systemc.h"
#include "platform/conformance/rules.h"
#include "platform/system/systemc_reports.h"

#include <fmt/format.h>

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
    start_thread("run", [this] {
      run();
      finished_ = true;
      stop_simulation(); // a memory may have a thread that never ends
    });
  }

  /// Simulates until this probe is done. Returns whether the memory granted DMI.
  bool finish() {
    const Time deadline = global_time() + 1s;
    while (!finished_ && !context().error && global_time() < deadline) {
      run_systemc(to_sc(deadline - global_time()));
      if (!sc_core::sc_pending_activity() ||
          sc_core::sc_time_stamp() + sc_core::sc_time_to_pending_activity() >= to_sc(deadline)) {
        break;
      }
    }
    if (context().error) {
      std::rethrow_exception(context().error);
    }
    if (!finished_) {
      throw Violation(rules::progress,
                      fmt::format("{} did not return from a call", memory_.name()));
    }
    return granted_dmi_;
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
      require(send(tlm::TLM_WRITE_COMMAND, address, data, Path::blocking), rules::memory,
              "refused a write", address);
      require(read(address, size) == data, rules::memory, "did not return what was written",
              address);
      require(read(address, size, Path::debug) == data, rules::debug,
              "did not show a write to transport_dbg", address);
      data = pattern(size, address + 1);
      require(send(tlm::TLM_WRITE_COMMAND, address, data, Path::debug) &&
                  read(address, size) == data,
              rules::debug, "did not take a write through transport_dbg", address);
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
    if (!socket_.request_dmi(request, dmi)) {
      return;
    }
    granted_dmi_ = true;
    unsigned char* cells = dmi.get_dmi_ptr() + (address - dmi.get_start_address());
    const std::size_t size =
        std::min<std::uint64_t>(data.size() - 1, dmi.get_end_address() - address) + 1;
    require(!dmi.is_read_allowed() || std::memcmp(cells, data.data(), size) == 0, rules::dmi,
            "did not show a write through its DMI pointer", address);
    if (dmi.is_write_allowed()) {
      *cells = 0; // the pattern has no zeros
      require(read(address, 1_B) == Data(1), rules::dmi,
              "did not take a write through its DMI pointer", address);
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
    try {
      socket_.forward({payload, unused, path == Path::debug}, global_time() + 1us);
    } catch (const sc_core::sc_report&) { // TLM-2.0 allows one in place of an error response
      return false;
    }
    return payload.is_response_ok();
  }

  void require(bool held, const Rule& rule, std::string_view otherwise, std::uint64_t address) {
    if (!held) {
      throw Violation(rule,
                      fmt::format("{} {}, at address {:#x}", memory_.name(), otherwise, address));
    }
  }

  Memory& memory_;
  Initiator socket_{"socket"};
  bool finished_ = false;
  bool granted_dmi_ = false;
};

} // namespace

bool probe_memories(const Config& config) {
  silence_systemc_reports(); // a memory may rightly complain of what the probe sends
  Context context{config};
  const std::unique_ptr<Memory> hbm = hbm_seam.make(config, "hbm", context);
  const std::unique_ptr<Memory> host = host_memory_seam.make(config, "host_memory", context);
  MemoryProbe hbm_probe{"hbm_probe", context, *hbm};
  MemoryProbe host_probe{"host_memory_probe", context, *host};
  const bool hbm_granted = hbm_probe.finish();
  return host_probe.finish() || hbm_granted;
}

} // namespace laegis::conformance
