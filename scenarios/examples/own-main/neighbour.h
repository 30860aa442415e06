#pragma once

#include <systemc>
#include <tlm>
#include <tlm_utils/simple_initiator_socket.h>

#include <vector>

/// Another user of a memory, in plain SystemC: it asks for a burst in every period, for ever,
/// unless too many are still in flight.
class Neighbour : public sc_core::sc_module {
public:
  static constexpr unsigned burst = 64 * 1024;
  static constexpr unsigned in_flight = 64;

  tlm_utils::simple_initiator_socket<Neighbour> socket{"socket"};

  Neighbour(const sc_core::sc_module_name& name, const sc_core::sc_time& period)
      : sc_module(name), period_(period) {
    sc_core::sc_spawn([this] { run(); }, "run");
  }

  std::uint64_t bytes_read() const { return bytes_read_; }

private:
  void run() {
    std::vector<unsigned char> data(burst);
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_data_ptr(data.data());
    payload.set_data_length(burst);
    payload.set_streaming_width(burst);
    while (true) {
      payload.set_address(0);
      payload.set_dmi_allowed(false);
      payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
      sc_core::sc_time delay;
      socket->b_transport(payload, delay);
      if (payload.is_response_error()) {
        SC_REPORT_ERROR(name(), payload.get_response_string().c_str());
      }
      bytes_read_ += burst;
      const sc_core::sc_time window = period_ * in_flight;
      wait(delay > window ? delay - window + period_ : period_);
    }
  }

  sc_core::sc_time period_;
  std::uint64_t bytes_read_ = 0;
};
