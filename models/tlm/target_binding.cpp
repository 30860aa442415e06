#include "models/tlm/target_binding.h"

#include "models/tlm/component.h"

#include <tlm_utils/peq_with_get.h>

#include <deque>

namespace laegis {

struct TargetBinding::Queues {
  std::deque<std::pair<Payload*, Time>> requests;
  sc_core::sc_event requested;
  Count idle_servers = 0;
  tlm_utils::peq_with_get<Payload> responses{sc_core::sc_gen_unique_name("responses")};
  sc_core::sc_event response_ended;
};

TargetBinding::TargetBinding(Target& target, int initiator)
    : target_(target), initiator_(initiator) {}

TargetBinding::~TargetBinding() = default;

tlm::tlm_sync_enum TargetBinding::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                                  sc_core::sc_time& delay) {
  if (!queues_) {
    queues_ = std::make_unique<Queues>();
    add_server();
    start_thread([this] { send_responses(); });
  }
  if (phase == tlm::END_RESP) {
    queues_->response_ended.notify(delay);
    return tlm::TLM_COMPLETED;
  }
  if (phase != tlm::BEGIN_REQ) {
    return tlm::TLM_ACCEPTED; // an ignorable phase
  }
  if (payload.has_mm()) {
    payload.acquire();
  }
  queues_->requests.emplace_back(&payload, global_time() + from_sc(delay));
  queues_->requested.notify(sc_core::SC_ZERO_TIME);
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

// A failure on one of a Component's threads ends the run with its status.
void TargetBinding::start_thread(std::function<void()> body) {
  const char* name = sc_core::sc_gen_unique_name("nb_transport");
  for (sc_core::sc_object* owner = target_.get_parent_object(); owner != nullptr;
       owner = owner->get_parent_object()) {
    if (auto* component = dynamic_cast<Component*>(owner)) {
      component->start_thread(name, std::move(body));
      return;
    }
  }
  sc_core::sc_spawn(body, name);
}

void TargetBinding::add_server() {
  ++queues_->idle_servers;
  start_thread([this] { serve_requests(); });
}

// A handler may wait, so one server is always kept idle for the next request.
void TargetBinding::serve_requests() {
  Queues& queues = *queues_;
  for (;; ++queues.idle_servers) {
    while (queues.requests.empty()) {
      sc_core::wait(queues.requested);
    }
    const auto [payload, at] = queues.requests.front();
    queues.requests.pop_front();
    if (--queues.idle_servers == 0) {
      add_server();
    }
    sc_core::sc_time delay = to_sc(std::max(at - global_time(), Time{}));
    b_transport(*payload, delay);
    queues.responses.notify(*payload, delay);
  }
}

void TargetBinding::send_responses() {
  for (;;) {
    Payload* payload = queues_->responses.get_next_transaction();
    if (payload == nullptr) {
      sc_core::wait(queues_->responses.get_event());
      continue;
    }
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay;
    const bool is_managed = payload->has_mm(); // another may be gone once it is answered
    if (target_[initiator_]->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED) {
      sc_core::wait(queues_->response_ended);
    } else {
      sc_core::wait(delay);
    }
    if (is_managed) {
      payload->release();
    }
  }
}

} // namespace laegis
