#include "models/tlm/sockets.h"

#include "models/base/crypto/octets.h"
#include "models/base/util/errors.h"
#include "models/tlm/register_file.h"
#include "models/tlm/target_binding.h"

#include <utility>

namespace laegis {

SocketObserver* SocketObserver::active = nullptr;

Target::Target(const char* name, Handler handler, DmiHandler dmi_handler)
    : tlm_target_socket(name), handler_(std::move(handler)), dmi_handler_(std::move(dmi_handler)) {
  bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

Target::~Target() = default;

tlm::tlm_fw_transport_if<>& Target::get_base_interface() {
  return *bindings_.emplace_back(
      std::make_unique<TargetBinding>(*this, get_base_port().bind_count()));
}

void Target::intercept(Interceptor interceptor) {
  handler_ = [first = std::move(interceptor), next = std::move(handler_)](
                 const Transaction& transaction, Time at) { return first(transaction, at, next); };
  dmi_handler_ = {};
  discard_handler_ = {};
  takes_bursts_ = false;
}

Target& as_target(TargetPort& port) {
  auto* target = dynamic_cast<Target*>(&port);
  if (target == nullptr) {
    throw InputError("a socket can be intercepted only if it is a Target, as a MemoryAdapter's is");
  }
  return *target;
}

void Target::revoke_dmi(std::uint64_t first, std::uint64_t last) {
  for (int initiator = 0; initiator < size(); ++initiator) {
    (*this)[initiator]->invalidate_direct_mem_ptr(first, last);
  }
}

inline Time Target::serve(Payload& payload, Time at, bool debug) {
  if (auto* sideband = payload.get_extension<Sideband>()) [[likely]] {
    return serve({payload, *sideband, debug}, at);
  }
  Attributes defaults;
  return serve({payload, defaults, debug}, at);
}

[[gnu::cold]] Time Target::serve_unusual(const Transaction& transaction, Time at) {
  const auto& [payload, attributes, debug] = transaction;
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) {
    return at;
  }
  if (!debug && payload.get_byte_enable_ptr() != nullptr) {
    transaction.refuse("byte enables are not supported", tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    return at;
  }
  if (!debug && payload.get_streaming_width() < payload.get_data_length()) {
    transaction.refuse("streaming is not supported", tlm::TLM_BURST_ERROR_RESPONSE);
    return at;
  }
  return handler_(transaction, at);
}

void Target::b_transport(Payload& payload, sc_core::sc_time& delay) {
  if (SocketObserver::active != nullptr) [[unlikely]] {
    SocketObserver::active->arrived(*this, payload);
  }
  const Time done = serve(payload, global_time() + from_sc(delay), false);
  delay = to_sc(std::max(done - global_time(), Time{}));
}

unsigned Target::transport_dbg(Payload& payload) {
  serve(payload, global_time(), true);
  const bool moved = payload.is_response_ok() && payload.get_command() != tlm::TLM_IGNORE_COMMAND;
  return moved ? payload.get_data_length() : 0;
}

bool Target::get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) {
  dmi.init();
  if (!dmi_handler_) {
    return false;
  }
  Attributes defaults;
  auto* sideband = payload.get_extension<Sideband>();
  return dmi_handler_({payload, sideband != nullptr ? *sideband : defaults, false}, dmi);
}

tlm::tlm_sync_enum Target::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                           sc_core::sc_time& delay) {
  if (!parent_) {
    int initiator = 0;
    while (std::ranges::count(bindings_, initiator, &TargetBinding::initiator) > 0) {
      ++initiator;
    }
    parent_ = std::make_unique<TargetBinding>(*this, initiator);
  }
  return parent_->nb_transport_fw(payload, phase, delay);
}

Initiator::PooledPayload::PooledPayload(PooledPayload*& list) : free_list(list) {
  payload.set_extension(&sideband);
}

Initiator::PooledPayload::~PooledPayload() { payload.clear_extension(&sideband); }

void Initiator::PooledPayload::free(Payload* /*payload*/) {
  payload.reset();
  next_free = std::exchange(free_list, this);
}

/// The payload that `next_attributes` was of, for the length of one call.
class Initiator::PayloadLease {
public:
  PayloadLease(Initiator& owner, tlm::tlm_command command, std::uint64_t address, ByteSpan data)
      : held_(owner.free_) {
    owner.free_ = held_->next_free;
    Payload& payload = held_->payload;
    payload.acquire();
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(writable_octets(data));
    payload.set_data_length(static_cast<unsigned>(data.size()));
    payload.set_streaming_width(static_cast<unsigned>(data.size()));
    payload.set_dmi_allowed(false);
  }
  ~PayloadLease() { held_->payload.release(); }

  Transaction transaction(bool debug) const { return {held_->payload, held_->sideband, debug}; }

private:
  PooledPayload* held_;
};

Initiator::Initiator(const char* name) : tlm_initiator_socket(name) {
  bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
}

Initiator::~Initiator() = default;

Initiator::PooledPayload* Initiator::grow_pool() {
  return free_ = pool_.emplace_back(std::make_unique<PooledPayload>(free_)).get();
}

void Initiator::write_untimed(std::uint64_t address, ByteView from) {
  send_untimed(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::byte*>(from.data()), from.size()});
}

Content Initiator::read_untimed(std::uint64_t address, ByteSpan into) {
  return send_untimed(tlm::TLM_READ_COMMAND, address, into);
}

void Initiator::discard(std::uint64_t address, Bytes size) const {
  if (own_target_ != nullptr && own_target_->discard_handler_) {
    own_target_->discard_handler_(address, size);
  }
}

void Initiator::pass_discards_of(Target& port) const {
  port.on_discard(std::bind_front(&Initiator::discard, this));
}

Content Initiator::send_untimed(tlm::tlm_command command, std::uint64_t address, ByteSpan data) {
  next_attributes() = {};
  const PayloadLease lease{*this, command, address, data};
  const Transaction transaction = lease.transaction(true);
  forward(transaction, global_time());
  if (!transaction.payload.is_response_ok()) {
    fail(transaction, address);
  }
  return transaction.attributes.content;
}

void Initiator::end_of_elaboration() {
  if (auto* binding = dynamic_cast<TargetBinding*>(get_interface())) {
    Target& target = binding->target();
    // Another subclass may override `b_transport`.
    if (typeid(target) == typeid(Target) || typeid(target) == typeid(RegisterFile)) {
      own_target_ = &target;
    }
  }
}

[[gnu::noinline]] Time Initiator::forward_in_pieces(const Transaction& whole, Time at) {
  const Burst& burst = *std::exchange(whole.attributes.burst, nullptr);
  whole.payload.set_response_status(tlm::TLM_OK_RESPONSE);
  Time done = at;
  for (std::size_t i = 0; i < burst.delays.size() && whole.payload.is_response_ok(); ++i) {
    const Bytes offset = burst.piece * i;
    done = std::max(done, access_for(whole, tlm::TLM_WRITE_COMMAND, whole.address() + offset.value,
                                     whole.data().subspan(offset.value, burst.piece.value),
                                     at + burst.delays[i]));
  }
  return done;
}

[[gnu::noinline]] Time Initiator::forward_by_tlm(const Transaction& transaction, Time at) {
  Payload& payload = transaction.payload;
  SocketObserver* observer = SocketObserver::active;
  if (transaction.debug) {
    const unsigned moved = observer != nullptr ? observer->transport_dbg(*this, payload)
                                               : (*this)->transport_dbg(payload);
    payload.set_response_status(moved == payload.get_data_length()
                                    ? tlm::TLM_OK_RESPONSE
                                    : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return at;
  }
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay = to_sc(std::max(at - global_time(), Time{}));
  if (observer != nullptr) {
    observer->b_transport(*this, payload, delay);
  } else {
    (*this)->b_transport(payload, delay);
  }
  return global_time() + from_sc(delay);
}

Time Initiator::access_for(const Transaction& cause, tlm::tlm_command command,
                           std::uint64_t address, ByteSpan data, Time at) {
  next_attributes() = cause.attributes;
  const PayloadLease lease{*this, command, address, data};
  const Transaction own = lease.transaction(cause.debug);
  const Time done = forward(own, at);
  if (!own.payload.is_response_ok()) {
    cause.refuse(own.attributes.refusal, own.payload.get_response_status());
  } else if (!cause.is_write()) {
    cause.attributes.content = own.attributes.content;
    cause.attributes.ciphertext = own.attributes.ciphertext;
  }
  return done;
}

bool Initiator::request_dmi(Payload& payload, tlm::tlm_dmi& dmi) {
  SocketObserver* observer = SocketObserver::active;
  return observer != nullptr ? observer->get_direct_mem_ptr(*this, payload, dmi)
                             : (*this)->get_direct_mem_ptr(payload, dmi);
}

Time Initiator::send(tlm::tlm_command command, std::uint64_t address, ByteSpan data, Time at) {
  const PayloadLease lease{*this, command, address, data};
  const Transaction transaction = lease.transaction(false);
  if (transaction.attributes.cargo == DmaKind::other) {
    transaction.attributes.cargo = default_dma_kind;
  }
  const Time done = forward(transaction, at);
  if (!transaction.payload.is_response_ok()) {
    fail(transaction, address);
  }
  return done;
}

void Initiator::fail(const Transaction& refused, std::uint64_t address) const {
  const std::string_view cause = refused.attributes.refusal;
  device_error(name(), cause.empty() ? refused.payload.get_response_string() : std::string{cause},
               address);
}

tlm::tlm_sync_enum Initiator::nb_transport_bw(Payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                              sc_core::sc_time& /*delay*/) {
  return tlm::TLM_COMPLETED;
}

} // namespace laegis
