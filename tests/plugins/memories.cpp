// Memories that are plain TLM-2.0 targets. Two do what TLM allows and ours never do: wait, and
// take DMI back. The third makes a mistake of the user's choice.
#include "models/hbm/hbm.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/memory_adapter.h"

#include <tlm_utils/simple_target_socket.h>
#include <unistd.h>

namespace laegis {
namespace {

constexpr std::uint64_t frame_size = block_size.value;

class PlainMemory : public sc_core::sc_module {
public:
  PlainMemory(const sc_core::sc_module_name& name, std::uint64_t size)
      : sc_module(name), size_(size) {
    socket.register_b_transport(this, &PlainMemory::transport);
    socket.register_transport_dbg(this, &PlainMemory::debug);
    socket.register_get_direct_mem_ptr(this, &PlainMemory::grant);
  }

  tlm_utils::simple_target_socket<PlainMemory> socket{"socket"};

protected:
  using Frame = std::vector<unsigned char>;

  virtual void transport(Payload& payload, sc_core::sc_time& delay) {
    delay += latency_;
    if (payload.get_byte_enable_ptr() != nullptr) {
      payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    } else {
      payload.set_response_status(copy(payload) > 0 ? tlm::TLM_OK_RESPONSE
                                                    : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
  }

  virtual unsigned debug(Payload& payload) { return copy(payload); }

  /// One frame at a time.
  virtual bool grant(Payload& payload, tlm::tlm_dmi& dmi) {
    dmi.allow_read_write();
    dmi.set_dmi_ptr(frame_of(payload.get_address()).data());
    dmi.set_start_address(payload.get_address() / frame_size * frame_size);
    dmi.set_end_address(dmi.get_start_address() + frame_size - 1);
    dmi.set_read_latency(latency_);
    dmi.set_write_latency(latency_);
    return true;
  }

  Frame& frame_of(std::uint64_t address) {
    return frames_.try_emplace(address / frame_size, frame_size).first->second;
  }

private:
  unsigned copy(const Payload& payload) {
    const unsigned length = payload.get_data_length();
    if (payload.get_address() + length > size_) {
      return 0;
    }
    for (std::uint64_t done = 0; done < length;) {
      const std::uint64_t address = payload.get_address() + done;
      const std::uint64_t part = std::min(length - done, frame_size - address % frame_size);
      unsigned char* cells = frame_of(address).data() + address % frame_size;
      unsigned char* data = payload.get_data_ptr() + done;
      std::memcpy(payload.is_read() ? data : cells, payload.is_read() ? cells : data, part);
      done += part;
    }
    return length;
  }

  sc_core::sc_time latency_{30, sc_core::SC_NS};
  std::uint64_t size_;
  std::map<std::uint64_t, Frame> frames_;
};

const Model second_host = host_memory_seam.model("second");
const Model second_hbm = hbm_seam.model("second");
const Param<Time> host_wait{second_host, "cpu.memory.wait", "20ns", {"0ns", "1ms"}, "Each access."};
const Param<Time> hbm_wait{second_hbm, "hbm.wait", "20ns", {"0ns", "1ms"}, "Each access."};

/// Waits before each access, as a memory that serves them in order of time must. It has no DMI.
class WaitingMemory : public PlainMemory {
public:
  WaitingMemory(const sc_core::sc_module_name& name, Context& context, Model model,
                std::uint64_t size)
      : PlainMemory(name, size), wait_(context.config[model == second_hbm ? hbm_wait : host_wait]),
        waits_(context.stats.counter(std::string{model.seam} + ".second_uses")) {}

private:
  void transport(Payload& payload, sc_core::sc_time& delay) override {
    // Reads overtake writes, as they do in a controller with a write queue.
    wait(std::exchange(delay, sc_core::SC_ZERO_TIME) + to_sc(wait_ * (payload.is_write() ? 4 : 1)));
    ++waits_;
    PlainMemory::transport(payload, delay);
  }

  bool grant(Payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }

  Time wait_;
  Count& waits_;
};

/// Now and then moves the frame that it granted last, and spoils what the old pointer shows.
class RevokingMemory : public PlainMemory {
public:
  RevokingMemory(const sc_core::sc_module_name& name, Context& context, Model /*model*/,
                 std::uint64_t size)
      : PlainMemory(name, size), revocations_(context.stats.counter("hbm.revocations")) {}

private:
  void transport(Payload& payload, sc_core::sc_time& delay) override {
    if (++calls_ % 64 == 0 && granted_) {
      const std::uint64_t first = *std::exchange(granted_, std::nullopt);
      socket->invalidate_direct_mem_ptr(first, first + frame_size - 1);
      old_ = frame_of(first);
      old_.swap(frame_of(first));
      std::memset(old_.data(), 0xdd, old_.size());
      ++revocations_;
    }
    PlainMemory::transport(payload, delay);
  }

  bool grant(Payload& payload, tlm::tlm_dmi& dmi) override {
    granted_ = payload.get_address() / frame_size * frame_size;
    return PlainMemory::grant(payload, dmi);
  }

  Count& revocations_;
  Count calls_ = 0;
  std::optional<std::uint64_t> granted_;
  Frame old_;
};

/// Offers its own socket, so no adapter refuses byte enables for it. It ignores them.
class BareMemory : public Memory {
public:
  using Memory::Memory;

  TargetPort& port() override { return cells_.socket; }
  Bytes size() const override { return block_size; }

private:
  struct Cells : PlainMemory {
    using PlainMemory::PlainMemory;

    void transport(Payload& payload, sc_core::sc_time& /*delay*/) override {
      payload.set_response_status(debug(payload) > 0 ? tlm::TLM_OK_RESPONSE
                                                     : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
  };

  Cells cells_{"cells", block_size.value};
};

const Model revoking = hbm_seam.model("revoking");
const Model flawed = hbm_seam.model("flawed");
const Choice flaw{flawed,
                  "hbm.flaw",
                  {"none", "reports-errors", "crashes", "exits", "spins", "sleeps", "never-answers",
                   "starts-dirty", "loses-stores", "sets-no-response", "wraps-round",
                   "scrambles-in-place", "forgets-delay", "has-no-debug", "grants-a-copy",
                   "grants-another-range"},
                  "The mistake. The first two are none."};

class FlawedMemory : public PlainMemory {
public:
  FlawedMemory(const sc_core::sc_module_name& name, Context& context, Model /*model*/,
               std::uint64_t size)
      : PlainMemory(name, size), flaw_(context.config[flaw]) {
    frame_of(0)[100] = flaw_ == "starts-dirty" ? 1 : 0;
  }

private:
  void transport(Payload& payload, sc_core::sc_time& delay) override {
    fail_to_return();
    if (flaw_ == "loses-stores" && payload.is_write() && payload.get_data_length() == 1024) {
      payload.set_response_status(tlm::TLM_OK_RESPONSE);
    } else {
      PlainMemory::transport(payload, delay);
    }
    if (flaw_ == "reports-errors" && payload.is_response_error()) {
      SC_REPORT_ERROR("memory", "TLM-2.0 allows a report in place of an error response");
    } else if (flaw_ == "sets-no-response") {
      payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    } else if (flaw_ == "wraps-round") {
      payload.set_response_status(tlm::TLM_OK_RESPONSE);
    } else if (flaw_ == "scrambles-in-place" && payload.is_write()) {
      *payload.get_data_ptr() ^= 1;
    } else if (flaw_ == "forgets-delay") {
      delay = sc_core::sc_time{30, sc_core::SC_NS};
    }
  }

  void fail_to_return() {
    if (flaw_ == "crashes") {
      std::abort();
    } else if (flaw_ == "exits") {
      _exit(0);
    } else if (flaw_ == "never-answers") {
      wait(never_);
    } else if (flaw_ == "sleeps") {
      pause();
    }
    for (const volatile bool spins = flaw_ == "spins"; spins;) {}
  }

  unsigned debug(Payload& payload) override {
    return flaw_ == "has-no-debug" ? 0 : PlainMemory::debug(payload);
  }

  bool grant(Payload& payload, tlm::tlm_dmi& dmi) override {
    PlainMemory::grant(payload, dmi);
    if (flaw_ == "grants-a-copy") {
      copy_ = frame_of(payload.get_address());
      dmi.set_dmi_ptr(copy_.data());
    } else if (flaw_ == "grants-another-range") {
      dmi.set_start_address(payload.get_address() + 1);
    }
    return flaw_.starts_with("grants");
  }

  std::string flaw_;
  sc_core::sc_event never_;
  Frame copy_;
};

template <class Cells, const Model& model>
class Adapted : public MemoryAdapter {
public:
  Adapted(const sc_core::sc_module_name& name, Context& context)
      : MemoryAdapter(name, context,
                      model.seam == "hbm" ? hbm_size(context.config)
                                          : context.config[host_capacity]),
        cells_("cells", context, model, size().value) {
    adapt(cells_.socket);
  }

private:
  Cells cells_;
};

[[maybe_unused]] const std::array registered{
    host_memory_seam.add<Adapted<WaitingMemory, second_host>>(second_host, "Waits; has no DMI."),
    hbm_seam.add<Adapted<WaitingMemory, second_hbm>>(second_hbm, "Waits; has no DMI."),
    hbm_seam.add<Adapted<RevokingMemory, revoking>>(revoking, "Takes DMI back."),
    hbm_seam.add<BareMemory>(hbm_seam.model("bare"), "Ignores byte enables."),
    hbm_seam.add<Adapted<FlawedMemory, flawed>>(flawed, "Makes a mistake.")};

} // namespace
} // namespace laegis
