#pragma once

#include "models/tlm/clock.h"
#include "models/tlm/sideband.h"

#include <functional>
#include <memory>
#include <vector>

/// Base-protocol sockets. Models work in absolute time: a call says when it starts and returns
/// when it is done, and the sockets turn that into TLM's annotated delay.
namespace laegis {

using Payload = tlm::tlm_generic_payload;
/// Any TLM-2.0 target socket, ours or not.
using TargetPort = tlm::tlm_base_target_socket_b<>;

/// A payload as a target sees it. A debug transaction takes no time and has no side effects.
struct Transaction {
  Payload& payload;
  Attributes& attributes;
  bool debug;

  std::uint64_t address() const { return payload.get_address(); }
  Bytes size() const { return {payload.get_data_length()}; }
  ByteSpan data() const {
    return {reinterpret_cast<std::byte*>(payload.get_data_ptr()), payload.get_data_length()};
  }
  bool is_write() const { return payload.is_write(); }
  bool fits_in(Bytes space) const {
    return address() <= space.value && size() <= space - Bytes{address()};
  }
  void refuse(std::string_view cause,
              tlm::tlm_response_status status = tlm::TLM_ADDRESS_ERROR_RESPONSE) const {
    attributes.refusal = cause;
    payload.set_response_status(status);
  }
};

/// Stands between every Initiator and its target, and in front of every Target. A stranger's
/// module has one of ours on the other side of each socket, so this sees all that it does.
class SocketObserver {
public:
  virtual ~SocketObserver() = default;

  /// Each of these makes the call itself.
  virtual void b_transport(tlm::tlm_initiator_socket<>& socket, Payload& payload,
                           sc_core::sc_time& delay) = 0;
  virtual unsigned transport_dbg(tlm::tlm_initiator_socket<>& socket, Payload& payload) = 0;
  virtual bool get_direct_mem_ptr(tlm::tlm_initiator_socket<>& socket, Payload& payload,
                                  tlm::tlm_dmi& dmi) = 0;
  /// A blocking call has reached a Target.
  virtual void arrived(const sc_core::sc_object& socket, const Payload& payload) = 0;

  /// Null in a normal run.
  static SocketObserver* active;
};

class TargetBinding;

/// Any number of initiators may bind to one, and use blocking or non-blocking transport.
/// TLM_IGNORE_COMMAND succeeds at once, and reaches no handler.
class Target : public tlm::tlm_fw_transport_if<>,
               public tlm::tlm_target_socket<32, tlm::tlm_base_protocol_types, 0,
                                             sc_core::SC_ZERO_OR_MORE_BOUND> {
public:
  /// The transaction succeeds unless the handler refuses it.
  using Handler = std::function<Time(const Transaction&, Time at)>;
  using DmiHandler = std::function<bool(const Transaction&, tlm::tlm_dmi&)>;

  /// Without a DMI handler, DMI is denied.
  Target(const char* name, Handler handler, DmiHandler dmi_handler = {});
  ~Target() override;

  /// It gets each transaction first, debug ones too, and may pass it on to `next`.
  using Interceptor = std::function<Time(const Transaction&, Time at, const Handler& next)>;

  /// DMI and discards would bypass the interceptor, so neither passes from now on. It gets a burst
  /// in pieces.
  void intercept(Interceptor interceptor);

  /// A discard goes no further than a target without one, which might change its address.
  using DiscardHandler = std::function<void(std::uint64_t address, Bytes size)>;
  void on_discard(DiscardHandler handler) { discard_handler_ = std::move(handler); }

  /// Without this, it gets each piece of a burst as a write of its own.
  void take_bursts() { takes_bursts_ = true; }

  /// Takes back from every initiator what was granted between two addresses, inclusive.
  void revoke_dmi(std::uint64_t first, std::uint64_t last);

  using tlm_target_socket::get_base_interface;
  /// TLM asks for this once for each initiator that binds.
  tlm::tlm_fw_transport_if<>& get_base_interface() override;

private:
  friend class Initiator;
  friend class TargetBinding;

  void b_transport(Payload& payload, sc_core::sc_time& delay) override;
  unsigned transport_dbg(Payload& payload) override;
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override;
  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  Time serve(Payload& payload, Time at, bool debug);
  Time serve(const Transaction& transaction, Time at) {
    Payload& payload = transaction.payload;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    const bool is_plain = payload.get_command() != tlm::TLM_IGNORE_COMMAND &&
                          payload.get_byte_enable_ptr() == nullptr &&
                          payload.get_streaming_width() >= payload.get_data_length();
    return is_plain ? handler_(transaction, at) : serve_unusual(transaction, at);
  }
  Time serve_unusual(const Transaction& transaction, Time at);

  Handler handler_;
  DmiHandler dmi_handler_;
  DiscardHandler discard_handler_;
  bool takes_bursts_ = false;
  std::vector<std::unique_ptr<TargetBinding>> bindings_;
  std::unique_ptr<TargetBinding> parent_; // for the initiator behind a parent module's socket
};

/// The Target behind a memory's or a cache's `port()`. Throws an InputError for a stranger's
/// socket.
Target& as_target(TargetPort& port);

class Initiator : public tlm::tlm_bw_transport_if<>, public tlm::tlm_initiator_socket<> {
public:
  struct Reply {
    Time done;
    Content content;
    bool secret;
    bool ciphertext;
  };

  explicit Initiator(const char* name);
  ~Initiator() override;

  /// An error response ends the run as a device error.
  Reply read(std::uint64_t address, ByteSpan into, Time at, const Attributes& attributes = {}) {
    const Attributes& answer = next_attributes() = attributes;
    const Time done = send(tlm::TLM_READ_COMMAND, address, into, at);
    return {done, answer.content, answer.secret, answer.ciphertext};
  }
  Time write(std::uint64_t address, ByteView from, Time at, const Attributes& attributes = {}) {
    next_attributes() = attributes;
    // TLM has one pointer for both directions, and forbids a target to change a write's data.
    return send(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::byte*>(from.data()), from.size()},
                at);
  }

  /// By debug transport, for a model that puts off work whose time it has charged already.
  void write_untimed(std::uint64_t address, ByteView from);
  Content read_untimed(std::uint64_t address, ByteSpan into);
  /// Tells a memory that it need not keep these pages. Any may do so all the same.
  void discard(std::uint64_t address, Bytes size) const;
  /// For a model that passes addresses on unchanged.
  void pass_discards_of(Target& port) const;

  /// Passes on a transaction, debug or not, with its response.
  Time forward(const Transaction& transaction, Time at) {
    if (transaction.debug || own_target_ == nullptr || SocketObserver::active != nullptr ||
        (transaction.attributes.burst != nullptr && !own_target_->takes_bursts_)) [[unlikely]] {
      return transaction.attributes.burst != nullptr ? forward_in_pieces(transaction, at)
                                                     : forward_by_tlm(transaction, at);
    }
    const Time done = own_target_->serve(transaction, std::max(at, global_time()));
    return std::max(done, global_time());
  }
  /// Passes on a burst as the writes that it stands for.
  Time forward_in_pieces(const Transaction& whole, Time at);
  /// Makes an access of its own on behalf of `cause`, which gets the response and the content.
  Time access_for(const Transaction& cause, tlm::tlm_command command, std::uint64_t address,
                  ByteSpan data, Time at);
  bool request_dmi(Payload& payload, tlm::tlm_dmi& dmi);

  /// For a `read` or `write` that gives none.
  DmaKind default_dma_kind = DmaKind::other;

protected:
  /// Null unless it is bound straight to one.
  const Target* own_target() const { return own_target_; }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

private:
  class PayloadLease;
  /// It is its own memory manager, since a target may keep it past the call.
  struct PooledPayload final : tlm::tlm_mm_interface {
    explicit PooledPayload(PooledPayload*& list);
    ~PooledPayload() override;
    void free(Payload* payload) override;

    Sideband sideband;
    Payload payload{this};
    PooledPayload*& free_list;
    PooledPayload* next_free = nullptr;
  };

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;

  /// Those of the next payload to be leased. A caller sets them in place, since the copy of a
  /// temporary would stall the host.
  Attributes& next_attributes() { return (free_ != nullptr ? free_ : grow_pool())->sideband; }
  Time send(tlm::tlm_command command, std::uint64_t address, ByteSpan data, Time at);
  Content send_untimed(tlm::tlm_command command, std::uint64_t address, ByteSpan data);
  void end_of_elaboration() override;
  Time forward_by_tlm(const Transaction& transaction, Time at);
  [[noreturn]] void fail(const Transaction& refused, std::uint64_t address) const;
  PooledPayload* grow_pool();

  /// Null unless it is bound to one of ours, whose `b_transport` would only turn times back.
  Target* own_target_ = nullptr;
  // Several threads can be inside one socket at once.
  std::vector<std::unique_ptr<PooledPayload>> pool_;
  PooledPayload* free_ = nullptr;
};

/// A channel and its port, for a device's own requests that are not memory accesses. Like
/// `b_transport`, a call blocks and is timed. The callee fills in the answer.
template <class Message>
class Callee : public sc_core::sc_object, public virtual sc_core::sc_interface {
public:
  using Handler = std::function<Time(Message&, Time at)>;

  Callee(const char* name, Handler handler) : sc_object(name), handler_(std::move(handler)) {}

  /// `interceptor(message, at, next)` gets each call first, and may pass it on to `next`.
  template <class Interceptor>
  void intercept(Interceptor interceptor) {
    handler_ = [interceptor, next = std::move(handler_)](Message& message, Time at) {
      return interceptor(message, at, next);
    };
  }

  Time answer(Message& message, Time at) const {
    const Time done = handler_(message, std::max(at, global_time()));
    return std::max(done, global_time());
  }

private:
  Handler handler_;
};

inline constexpr std::string_view caller_kind = "laegis_caller";

template <class Message>
class Caller : public sc_core::sc_port<Callee<Message>> {
public:
  explicit Caller(const char* name) : sc_core::sc_port<Callee<Message>>(name) {}

  const char* kind() const override { return caller_kind.data(); }

  void connect(Callee<Message>& callee) { this->bind(callee); }
  Time call(Message& message, Time at) { return (*this)->answer(message, at); }
};

} // namespace laegis
