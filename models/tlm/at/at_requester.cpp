#include "models/tlm/at/at_requester.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace laegis {

AtRequester::AtRequester(Component& owner, Context& context, const std::byte* cells,
                         AtMemory::Bursts bursts)
    : cells_(cells), bursts_(bursts),
      requests_(context.stats.counter(std::string{owner.name()} + ".requests")) {
  socket_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  owner.start_thread("send_requests", [this] { send_requests(); });
  owner.start_thread("take_responses", [this] { take_responses(); });
  context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
    if (in_flight_ > 0) {
      waits.push_back(fmt::format("{} waits for {} of {} requests", socket_.name(),
                                  unaccepted_ != nullptr ? "END_REQ of the last" : "BEGIN_RESP",
                                  in_flight_));
    }
  });
}

Time AtRequester::request(std::span<const Extent> extents, bool write, Time at, Waiters waiters) {
  const std::shared_ptr<Outstanding> own =
      waiters.empty() ? waiters.emplace_back(std::make_shared<Outstanding>()) : nullptr;
  for (const std::shared_ptr<Outstanding>& waiter : waiters) {
    waiter->add();
  }
  at = std::max(at, global_time());
  const Time promised = at + fastest_.value_or(Time{});
  calls_.push(std::make_shared<Call>(Call{
      at, promised, calls_made_++, write, {extents.begin(), extents.end()}, std::move(waiters)}));
  called_.notify();
  return own ? promised + own->wait() : promised;
}

void AtRequester::send_requests() {
  for (;;) {
    if (calls_.empty()) {
      sc_core::wait(called_);
      continue;
    }
    const std::shared_ptr<Call> call = calls_.top();
    if (call->at > global_time()) {
      sc_core::wait(to_sc(call->at - global_time()), called_);
      continue;
    }
    calls_.pop();
    for (const Extent& extent : call->extents) {
      const Bytes end = round_up(Bytes{extent.address} + extent.size, bursts_.smallest);
      for (Bytes first = Bytes{extent.address} - Bytes{extent.address} % bursts_.smallest, size;
           first < end; first += size) {
        const Count alignment = Count{1} << std::countr_zero(first.value | bursts_.largest.value);
        size = Bytes{std::min(std::bit_floor((end - first).value), alignment)};
        send(call, first.value, size);
      }
    }
    count_down(*call);
  }
}

void AtRequester::send(const std::shared_ptr<Call>& call, std::uint64_t address, Bytes size) {
  if (free_.empty()) {
    tlm::tlm_mm_interface* manager = this;
    free_.push_back(pool_.emplace_back(std::make_unique<Burst>(manager)).get());
    free_.back()->data.resize(bursts_.largest.value);
  }
  Burst& burst = *free_.back();
  free_.pop_back();
  burst.acquire();
  burst.set_command(call->write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  burst.set_address(address);
  burst.set_data_ptr(burst.data.data());
  burst.set_data_length(static_cast<unsigned>(size.value));
  burst.set_streaming_width(static_cast<unsigned>(size.value));
  burst.set_dmi_allowed(false);
  burst.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  if (call->write) {
    std::memcpy(burst.data.data(), cells_ + address, size.value);
  }
  burst.call = call;
  burst.address = address;
  burst.sent = global_time();
  ++call->unanswered;
  ++in_flight_;
  ++requests_;

  unaccepted_ = &burst;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  if (const auto status = socket_->nb_transport_fw(burst, phase, delay);
      status != tlm::TLM_ACCEPTED) {
    advance(burst, status == tlm::TLM_COMPLETED ? tlm::tlm_phase{tlm::END_RESP} : phase, delay);
  }
  while (unaccepted_ != nullptr) {
    sc_core::wait(accepted_);
  }
  catch_up_to(accepted_at_);
}

// A response implies that the request has ended. END_RESP here is an early completion.
void AtRequester::advance(Burst& burst, const tlm::tlm_phase& phase,
                          const sc_core::sc_time& delay) {
  const bool is_answered = phase == tlm::BEGIN_RESP || phase == tlm::END_RESP;
  if (&burst == unaccepted_ && (is_answered || phase == tlm::END_REQ)) {
    unaccepted_ = nullptr;
    accepted_at_ = global_time() + (phase == tlm::END_RESP ? Time{} : from_sc(delay));
    accepted_.notify(sc_core::SC_ZERO_TIME);
  }
  if (is_answered) {
    burst.needs_end = phase == tlm::BEGIN_RESP;
    responses_.notify(burst, delay);
  }
}

tlm::tlm_sync_enum AtRequester::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
  auto* burst = dynamic_cast<Burst*>(&payload);
  if (burst == nullptr || !burst->call || phase == tlm::BEGIN_REQ || phase == tlm::END_RESP) {
    device_error(socket_.name(),
                 fmt::format("the target sent {} for no request that awaits it", phase.get_name()));
  }
  advance(*burst, phase, delay);
  return tlm::TLM_ACCEPTED;
}

void AtRequester::take_responses() {
  for (;;) {
    sc_core::wait(responses_.get_event());
    while (Burst* burst = responses_.get_next_transaction()) {
      take(*burst);
    }
  }
}

void AtRequester::take(Burst& burst) {
  if (!burst.call || !burst.is_response_ok()) {
    device_error(socket_.name(),
                 burst.call ? "the target answered with " + burst.get_response_string()
                            : "the target answered one request twice",
                 burst.address);
  }
  if (burst.needs_end) {
    tlm::tlm_phase phase = tlm::END_RESP;
    sc_core::sc_time delay;
    socket_->nb_transport_fw(burst, phase, delay);
  }
  fastest_ = std::min(fastest_.value_or(Time::max()), global_time() - burst.sent);
  --in_flight_;
  count_down(*std::exchange(burst.call, nullptr));
  burst.release();
}

void AtRequester::count_down(Call& call) {
  if (--call.unanswered == 0) {
    for (const std::shared_ptr<Outstanding>& waiter : call.waiters) {
      waiter->complete(global_time() - call.promised);
    }
  }
}

void AtRequester::free(Payload* payload) {
  payload->reset();
  free_.push_back(static_cast<Burst*>(payload));
}

} // namespace laegis
