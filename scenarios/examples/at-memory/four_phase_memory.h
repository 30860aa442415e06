#pragma once

#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

/// The timing of a memory whose channels take turns every 256 bytes, in TLM-2.0's four phases.
/// It stores nothing, and knows nothing of the platform.
class FourPhaseMemory : public sc_core::sc_module {
public:
  tlm_utils::simple_target_socket<FourPhaseMemory> socket{"socket"};

  FourPhaseMemory(const sc_core::sc_module_name& name, std::size_t channels,
                  const sc_core::sc_time& latency, const sc_core::sc_time& stripe_time)
      : sc_module(name), latency_(latency), stripe_time_(stripe_time), busy_until_(channels) {
    socket.register_nb_transport_fw(this, &FourPhaseMemory::nb_transport_fw);
    sc_core::sc_spawn([this] { respond(); });
  }

private:
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      response_ended_.notify(delay);
      return tlm::TLM_COMPLETED;
    }
    const sc_core::sc_time& now = sc_core::sc_time_stamp();
    sc_core::sc_time& until = busy_until_[payload.get_address() / 256 % busy_until_.size()];
    until = std::max(until, now + delay) + stripe_time_ * payload.get_data_length() / 256;
    payload.acquire();
    ready_.notify(payload, until + latency_ - now);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  [[noreturn]] void respond() {
    for (;; wait(ready_.get_event())) {
      while (tlm::tlm_generic_payload* payload = ready_.get_next_transaction()) {
        payload->set_response_status(tlm::TLM_OK_RESPONSE);
        tlm::tlm_phase phase = tlm::BEGIN_RESP;
        sc_core::sc_time delay;
        const bool is_open = socket->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED;
        is_open ? wait(response_ended_) : wait(delay);
        payload->release();
      }
    }
  }

  sc_core::sc_time latency_;
  sc_core::sc_time stripe_time_;
  std::vector<sc_core::sc_time> busy_until_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> ready_{"ready"};
  sc_core::sc_event response_ended_;
};
