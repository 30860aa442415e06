#pragma once

#include "models/tlm/sockets.h"

namespace laegis {

/// What one initiator of a Target is bound to. It knows which that is, and so can answer the four
/// phases of `nb_transport`. It takes any number of requests, and serves each as a blocking call.
class TargetBinding final : public tlm::tlm_fw_transport_if<> {
public:
  TargetBinding(Target& target, int initiator);
  ~TargetBinding() override;

  Target& target() const { return target_; }
  int initiator() const { return initiator_; }

  void b_transport(Payload& payload, sc_core::sc_time& delay) override {
    target_.b_transport(payload, delay);
  }
  unsigned transport_dbg(Payload& payload) override { return target_.transport_dbg(payload); }
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override {
    return target_.get_direct_mem_ptr(payload, dmi);
  }
  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;

private:
  struct Queues;

  void start_thread(std::function<void()> body);
  void add_server();
  [[noreturn]] void serve_requests();
  [[noreturn]] void send_responses();

  Target& target_;
  int initiator_;
  std::unique_ptr<Queues> queues_; // from the first request on
};

} // namespace laegis
