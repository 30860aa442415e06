#include "platform/conformance/protocol_checker.h"

#include "models/tlm/sockets.h"
#include "platform/conformance/rules.h"

#include <fmt/format.h>

#include <optional>

namespace laegis::conformance {
namespace {

class ProtocolChecker : private SocketObserver {
public:
  ProtocolChecker() { active = this; }
  ProtocolChecker(const ProtocolChecker&) = delete;
  ProtocolChecker& operator=(const ProtocolChecker&) = delete;
  ~ProtocolChecker() override { active = nullptr; }

  /// The breach is kept, since a model may catch it, and SystemC turns it into a report.
  [[noreturn]] void fail(const Violation& violation) {
    first_ = first_.value_or(violation);
    throw violation;
  }

  void throw_first_violation() const {
    if (first_) {
      throw Violation{*first_};
    }
  }

private:
  using Socket = tlm::tlm_initiator_socket<>;

  void b_transport(Socket& socket, Payload& payload, sc_core::sc_time& delay) override;
  unsigned transport_dbg(Socket& socket, Payload& payload) override;
  bool get_direct_mem_ptr(Socket& socket, Payload& payload, tlm::tlm_dmi& dmi) override;
  void arrived(const sc_core::sc_object& socket, const Payload& payload) override;

  std::optional<Violation> first_;
};

/// One call, and what its target must leave alone. An interconnect may change the address.
class Call {
public:
  Call(ProtocolChecker& checker, const sc_core::sc_object& socket, const Payload& payload)
      : checker_(checker), socket_(socket), payload_(payload), address_(payload.get_address()),
        request_(request()) {
    if (payload.is_write() && payload.get_data_ptr() != nullptr) {
      data_.assign(payload.get_data_ptr(), payload.get_data_ptr() + payload.get_data_length());
    }
  }

  void require(bool held, const Rule& rule, std::string_view otherwise) const {
    if (!held) {
      checker_.fail({rule, fmt::format("the target of {} {}, at address {:#x}", socket_.name(),
                                       otherwise, address_)});
    }
  }

  void require_unchanged() const {
    require(request() == request_, rules::payload,
            "changed the command, the data pointer, a length or the byte enables");
    require(std::equal(data_.begin(), data_.end(), payload_.get_data_ptr()), rules::payload,
            "changed the data of a write");
  }

private:
  using Request = std::tuple<tlm::tlm_command, const void*, unsigned, unsigned, const void*>;

  Request request() const {
    return {payload_.get_command(), payload_.get_data_ptr(), payload_.get_data_length(),
            payload_.get_streaming_width(), payload_.get_byte_enable_ptr()};
  }

  ProtocolChecker& checker_;
  const sc_core::sc_object& socket_;
  const Payload& payload_;
  std::uint64_t address_;
  Request request_;
  std::vector<unsigned char> data_;
};

/// What is wrong with a payload that an initiator has just sent, or nothing.
std::string_view request_error(const Payload& payload) {
  if (sc_core::sc_get_current_process_handle().proc_kind() == sc_core::SC_METHOD_PROC_) {
    return "called b_transport from a method process";
  }
  if (payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE) {
    return "did not set the response to TLM_INCOMPLETE_RESPONSE";
  }
  if (payload.is_dmi_allowed()) {
    return "did not clear the DMI hint";
  }
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND &&
      (payload.get_data_ptr() == nullptr || payload.get_data_length() == 0 ||
       payload.get_streaming_width() == 0)) {
    return "sent a read or a write without data, a length or a streaming width";
  }
  return {};
}

void ProtocolChecker::b_transport(Socket& socket, Payload& payload, sc_core::sc_time& delay) {
  const Call call{*this, socket, payload};
  const sc_core::sc_time began = sc_core::sc_time_stamp() + delay;
  socket->b_transport(payload, delay);
  call.require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, rules::response,
               "left the response at TLM_INCOMPLETE_RESPONSE");
  call.require_unchanged();
  call.require(sc_core::sc_time_stamp() + delay >= began, rules::time,
               "lowered the delay without waiting for it");
}

unsigned ProtocolChecker::transport_dbg(Socket& socket, Payload& payload) {
  const Call call{*this, socket, payload};
  const auto before = std::pair{global_time(), sc_core::sc_delta_count()};
  const unsigned moved = socket->transport_dbg(payload);
  call.require(std::pair{global_time(), sc_core::sc_delta_count()} == before, rules::debug,
               "waited in transport_dbg");
  call.require_unchanged();
  call.require(moved <= payload.get_data_length(), rules::debug,
               "counted more bytes than it was asked for");
  return moved;
}

bool ProtocolChecker::get_direct_mem_ptr(Socket& socket, Payload& payload, tlm::tlm_dmi& dmi) {
  const Call call{*this, socket, payload};
  const std::uint64_t address = payload.get_address();
  if (!socket->get_direct_mem_ptr(payload, dmi)) {
    return false;
  }
  call.require(dmi.get_dmi_ptr() != nullptr && !dmi.is_none_allowed(), rules::dmi,
               "granted DMI without a pointer or a right");
  call.require(dmi.get_start_address() <= address && address <= dmi.get_end_address(), rules::dmi,
               "granted a range that does not hold the address");
  return true;
}

void ProtocolChecker::arrived(const sc_core::sc_object& socket, const Payload& payload) {
  if (const std::string_view error = request_error(payload); !error.empty()) {
    fail({rules::request, fmt::format("an initiator of {} {}", socket.name(), error)});
  }
}

} // namespace

void with_protocol_checked(const std::function<void()>& simulation) {
  ProtocolChecker checker;
  try {
    simulation();
  } catch (const std::exception&) {
    checker.throw_first_violation();
    throw;
  }
  checker.throw_first_violation();
}

} // namespace laegis::conformance
