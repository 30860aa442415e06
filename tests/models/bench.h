#pragma once

#include "models/abi/registers.h"
#include "models/tlm/component.h"
#include "models/tlm/run_systemc.h"
#include "models/tlm/sockets.h"
#include "tests/support/helpers.h"

namespace laegis::test {

using Settings = std::vector<Setting>;

inline double in_ns(Time time) { return static_cast<double>(time.count()) / 1000; }
/// Allows for each cost being rounded down to a picosecond.
inline Approx about(double nanoseconds) { return Approx(nanoseconds).epsilon(1e-4).margin(0.005); }

/// The top of a test's hierarchy: modules and sockets made before `run` are its children.
/// SystemC elaborates once, so a test has one bench and runs it once.
class Bench {
public:
  explicit Bench(const Settings& settings = {}) : Bench(std::in_place, Config{settings}) {}
  Bench(std::in_place_t /*tag*/, Config config) : context(std::move(config)) {
    tlm::tlm_global_quantum::instance().set(to_sc(5us));
  }

  /// Adds a thread that must reach its end.
  void spawn(std::function<void()> body) {
    top_.start_thread(sc_core::sc_gen_unique_name("thread"), must_finish(std::move(body)));
  }

  /// Simulates until nothing is left to do, and throws whatever ended the run.
  void run(std::function<void()> body = [] {}) {
    spawn(std::move(body));
    open_scope_.reset();
    run_systemc();
    if (context.error) {
      std::rethrow_exception(context.error);
    }
    CHECK(unfinished_ == 0);
  }

  Count counter(const std::string& name) const { return context.stats.run_total(name); }

  Context context;

protected:
  std::function<void()> must_finish(std::function<void()> body) {
    ++unfinished_;
    return [this, body = std::move(body)] {
      body();
      --unfinished_;
    };
  }

private:
  std::optional<sc_core::sc_module_name> open_scope_{"bench"};
  Component top_{*open_scope_, context};
  int unfinished_ = 0;
};

/// The test's own socket into a target.
class Tester : public Initiator {
public:
  explicit Tester(TargetPort& target) : Initiator(sc_core::sc_gen_unique_name("tester")) {
    bind(target);
  }

  std::uint64_t get(const Register& reg, Time at = global_time()) {
    std::uint64_t value = 0;
    read(reg.offset, writable_bytes_of(value), at);
    return value;
  }
  void set(const Register& reg, std::uint64_t value, Time at = global_time()) {
    write(reg.offset, bytes_of(value), at);
  }

  Buffer fetch(std::uint64_t address, Bytes size, const Attributes& attributes = {}) {
    Buffer bytes(size.value, std::byte{0xee});
    read(address, bytes, global_time(), attributes);
    return bytes;
  }

  double read_ns(std::uint64_t address, Bytes size, Time at, const Attributes& attributes = {}) {
    Buffer bytes(size.value);
    return in_ns(read(address, bytes, at, attributes).done - at);
  }
  double write_ns(std::uint64_t address, Bytes size, Time at, const Attributes& attributes = {}) {
    return in_ns(write(address, Buffer(size.value), at, attributes) - at);
  }

  /// Debug transport with a bare payload, as another vendor's tool would send it.
  bool debug(tlm::tlm_command command, std::uint64_t address, ByteSpan data) {
    Payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(data.data()));
    payload.set_data_length(static_cast<unsigned>(data.size()));
    return (*this)->transport_dbg(payload) == data.size();
  }

  bool is_granted_dmi() {
    Payload payload;
    tlm::tlm_dmi dmi;
    payload.set_read();
    return (*this)->get_direct_mem_ptr(payload, dmi);
  }
};

/// Flat memory with one latency and no contention. It offers DMI, so a test can tell that a model
/// in front of it does not, and it takes interrupts as the host does.
class FakeMemory {
public:
  struct Visit {
    std::uint64_t address;
    bool is_write;
    Time at;
    Attributes attributes;
  };

  FakeMemory(Bytes size, Time latency)
      : port(sc_core::sc_gen_unique_name("fake_memory"), std::bind_front(&FakeMemory::serve, this),
             std::bind_front(&FakeMemory::grant, this)),
        cells_(size.value), latency_(latency) {}

  ByteSpan bytes(std::uint64_t address, Bytes size) {
    if (address + size.value > cells_.size()) {
      throw std::out_of_range("an access is past the end of a fake memory");
    }
    return ByteSpan{cells_}.subspan(address, size.value);
  }
  void put(std::uint64_t address, ByteView from) {
    std::ranges::copy(from, bytes(address, size_of(from)).begin());
  }
  template <Plain T>
  T get(std::uint64_t address) {
    return from_bytes<T>(bytes(address, Bytes{sizeof(T)}));
  }
  Count writes() const {
    return static_cast<Count>(std::ranges::count(visits, true, &Visit::is_write));
  }

  Target port;
  std::vector<Visit> visits; // all but debug transport and DMI
  std::vector<std::uint32_t> interrupts;
  bool allows_dmi = true;

private:
  Time serve(const Transaction& transaction, Time at) {
    const std::uint64_t address = transaction.address();
    if (address == interrupt_address.value) {
      interrupts.push_back(from_bytes<std::uint32_t>(transaction.data()));
    } else if (transaction.is_write()) {
      put(address, transaction.data());
    } else {
      std::ranges::copy(bytes(address, transaction.size()), transaction.data().begin());
    }
    if (!transaction.debug) {
      visits.push_back({address, transaction.is_write(), at, transaction.attributes});
    }
    return at + latency_;
  }

  bool grant(const Transaction& /*request*/, tlm::tlm_dmi& dmi) {
    dmi.set_granted_access(allows_dmi ? tlm::tlm_dmi::DMI_ACCESS_READ_WRITE
                                      : tlm::tlm_dmi::DMI_ACCESS_NONE);
    dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(cells_.data()));
    dmi.set_end_address(cells_.size() - 1);
    dmi.set_read_latency(to_sc(latency_));
    dmi.set_write_latency(to_sc(latency_));
    return true;
  }

  Buffer cells_;
  Time latency_;
};

/// A callee that keeps what it is sent and answers at once.
template <class Message>
struct Inbox {
  std::vector<Message> messages;
  Callee<Message> port{sc_core::sc_gen_unique_name("inbox"),
                       [this](const Message& message, Time at) {
                         messages.push_back(message);
                         return at;
                       }};
};

} // namespace laegis::test
