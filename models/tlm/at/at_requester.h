#pragma once

#include "models/tlm/at/at_memory.h"
#include "models/tlm/at/overlap.h"

#include <tlm_utils/peq_with_get.h>

#include <queue>

namespace laegis {

/// An AtMemory's initiator of the base protocol's four phases. It sends bursts in the order of
/// their times, as fast as the target takes them.
class AtRequester : private tlm::tlm_bw_transport_if<>, private tlm::tlm_mm_interface {
public:
  using Waiters = std::vector<std::shared_ptr<Outstanding>>;

  AtRequester(Component& owner, Context& context, const std::byte* cells, AtMemory::Bursts bursts);

  void bind(TargetPort& target) { socket_.bind(target); }

  /// Without `waiters`, it blocks until the last burst is answered.
  Time request(std::span<const Extent> extents, bool write, Time at, Waiters waiters);

private:
  struct Call {
    Time at;
    Time promised;
    Count number;
    bool write;
    std::vector<Extent> extents;
    Waiters waiters;
    Count unanswered = 1; // and one until all are sent
  };
  struct IsLater {
    bool operator()(const std::shared_ptr<Call>& one, const std::shared_ptr<Call>& other) const {
      return std::tie(one->at, one->number) > std::tie(other->at, other->number);
    }
  };
  struct Burst : Payload {
    using Payload::Payload;

    std::vector<unsigned char> data;
    std::shared_ptr<Call> call;
    std::uint64_t address = 0; // the target may change the payload's
    Time sent{};
    bool needs_end = false; // END_RESP
  };

  [[noreturn]] void send_requests();
  void send(const std::shared_ptr<Call>& call, std::uint64_t address, Bytes size);
  void advance(Burst& burst, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  [[noreturn]] void take_responses();
  void take(Burst& burst);
  static void count_down(Call& call);

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}
  void free(Payload* payload) override;

  tlm::tlm_initiator_socket<> socket_{"out"};
  const std::byte* cells_;
  AtMemory::Bursts bursts_;
  Count& requests_;
  std::priority_queue<std::shared_ptr<Call>, std::vector<std::shared_ptr<Call>>, IsLater> calls_;
  Count calls_made_ = 0;
  sc_core::sc_event called_;
  const Burst* unaccepted_ = nullptr;
  Time accepted_at_{};
  sc_core::sc_event accepted_;
  tlm_utils::peq_with_get<Burst> responses_{"responses"};
  Count in_flight_ = 0;
  std::optional<Time> fastest_; // of the answers so far, which stands for an idle memory's
  std::vector<std::unique_ptr<Burst>> pool_;
  std::vector<Burst*> free_;
};

} // namespace laegis
