#include "models/tlm/at/at_memory.h"
#include "models/tlm/at/overlap.h"
#include "tests/models/bench.h"

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

namespace laegis::test {
namespace {

/// A stranger's initiator that uses only the four phases, and ends each response 10 ns late.
class FourPhaseInitiator : public sc_core::sc_module, private tlm::tlm_mm_interface {
public:
  FourPhaseInitiator(const sc_core::sc_module_name& name, TargetPort& target) : sc_module(name) {
    socket_.register_nb_transport_bw(this, &FourPhaseInitiator::answer);
    socket_.bind(target);
  }

  void read(std::uint64_t address) {
    tlm::tlm_mm_interface* manager = this;
    Payload& payload = payloads_.emplace_back(manager);
    payload.acquire();
    payload.set_read();
    payload.set_address(address);
    payload.set_data_ptr(&data.emplace_back());
    payload.set_data_length(1);
    payload.set_streaming_width(1);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay;
    CHECK(socket_->nb_transport_fw(payload, phase, delay) == tlm::TLM_UPDATED);
    CHECK(phase == tlm::END_REQ);
  }

  std::deque<unsigned char> data;
  std::vector<double> answered_ns;
  Count freed = 0;

private:
  tlm::tlm_sync_enum answer(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& /*delay*/) {
    CHECK(phase == tlm::BEGIN_RESP);
    CHECK(payload.is_response_ok());
    answered_ns.push_back(in_ns(global_time()));
    sc_core::sc_spawn([this, &payload] {
      tlm::tlm_phase end = tlm::END_RESP;
      sc_core::sc_time delay = to_sc(10ns);
      socket_->nb_transport_fw(payload, end, delay);
      payload.release();
    });
    return tlm::TLM_ACCEPTED;
  }
  void free(Payload* /*payload*/) override { ++freed; }

  tlm_utils::simple_initiator_socket<FourPhaseInitiator> socket_{"socket"};
  std::deque<Payload> payloads_;
};

TEST_CASE("A target answers each non-blocking initiator with one response at a time") {
  Bench bench;
  Target target{"target", [&](const Transaction& transaction, Time at) {
                  transaction.data()[0] = static_cast<std::byte>(transaction.address());
                  catch_up_to(at + 60ns);
                  return at + 100ns;
                }};
  Tester blocking{target};
  FourPhaseInitiator one{"one", target};
  FourPhaseInitiator other{"other", target};
  bench.run([&] {
    one.read(1);
    one.read(2);
    one.read(3);
    other.read(9);
  });
  CHECK(one.answered_ns == std::vector<double>{100, 110, 120});
  CHECK(one.data == std::deque<unsigned char>{1, 2, 3});
  CHECK(one.freed == 3);
  CHECK(other.answered_ns == std::vector<double>{100});
  CHECK(other.data.front() == 9);
}

TEST_CASE("An ignored command reaches no handler and moves nothing") {
  Bench bench;
  FakeMemory memory{page_size, 10ns};
  Tester tester{memory.port};
  bench.run([&] {
    Buffer bytes(4, std::byte{0xee});
    Payload cause;
    Attributes attributes;
    cause.set_response_status(tlm::TLM_OK_RESPONSE);
    tester.access_for({cause, attributes, false}, tlm::TLM_IGNORE_COMMAND, 0, bytes, {});
    CHECK(cause.is_response_ok());
    CHECK_FALSE(tester.debug(tlm::TLM_IGNORE_COMMAND, 0, bytes));
    CHECK(bytes == Buffer(4, std::byte{0xee}));
    CHECK(memory.visits.empty());
  });
}

TEST_CASE("A payload that a target keeps is not sent again until it is released") {
  Bench bench;
  std::vector<Payload*> seen;
  Target target{"target", [&](const Transaction& transaction, Time at) {
                  REQUIRE(transaction.payload.has_mm());
                  if (seen.empty()) {
                    transaction.payload.acquire();
                  }
                  seen.push_back(&transaction.payload);
                  return at;
                }};
  Tester tester{target};
  bench.run([&] {
    tester.fetch(0, 1_B);
    tester.fetch(0, 1_B);
    seen.front()->release();
    tester.fetch(0, 1_B);
  });
  CHECK(seen.at(1) != seen.at(0));
  CHECK(seen.at(2) == seen.at(0));
}

/// Takes a request every 10 ns and answers it 100 ns later, in one of the protocol's ways.
class Styled : public AtMemory {
public:
  enum class Style : std::uint8_t { four_phases, no_end_of_request, early_completion, refusal };

  Styled(const sc_core::sc_module_name& name, Context& context, Style style)
      : AtMemory(name, context, block_size, {32_B, 128_B}), style_(style) {
    socket_.register_nb_transport_fw(this, &Styled::take);
    adapt(socket_);
  }

  std::vector<std::pair<std::uint64_t, unsigned>> bursts;
  Count responses_ended = 0;

private:
  tlm::tlm_sync_enum take(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      ++responses_ended;
      return tlm::TLM_COMPLETED;
    }
    bursts.emplace_back(payload.get_address(), payload.get_data_length());
    payload.set_response_status(style_ == Style::refusal ? tlm::TLM_BURST_ERROR_RESPONSE
                                                         : tlm::TLM_OK_RESPONSE);
    if (style_ == Style::early_completion) {
      delay += to_sc(100ns);
      return tlm::TLM_COMPLETED;
    }
    sc_core::sc_spawn([this, &payload] {
      const auto send = [&](tlm::tlm_phase next, Time later) {
        sc_core::sc_time none;
        wait(to_sc(later));
        socket_->nb_transport_bw(payload, next, none);
      };
      if (style_ == Style::four_phases) {
        send(tlm::END_REQ, 10ns);
      }
      send(tlm::BEGIN_RESP, style_ == Style::four_phases ? 90ns : 100ns);
    });
    return tlm::TLM_ACCEPTED;
  }

  Style style_;
  tlm_utils::simple_target_socket<Styled> socket_{"socket"};
};

void check_three_bursts(Styled::Style style, double ns, Count responses_ended) {
  Bench bench;
  Styled memory{"memory", bench.context, style};
  Tester tester{memory.port()};
  bench.run([&] {
    const Buffer bytes = random_bytes(100_B, 1);
    CHECK(in_ns(tester.write(40, bytes, 1us) - 1us) == ns);
    CHECK(memory.bursts == decltype(memory.bursts){{32, 32}, {64, 64}, {128, 32}});
    CHECK(memory.responses_ended == responses_ended);
    CHECK(tester.fetch(40, 100_B) == bytes);
  });
}

TEST_CASE("An AtMemory sends each burst as soon as the last is accepted") {
  check_three_bursts(Styled::Style::four_phases, 120, 3);
}

TEST_CASE("An AtMemory takes a response for the end of its request") {
  check_three_bursts(Styled::Style::no_end_of_request, 300, 3);
}

TEST_CASE("An AtMemory takes an early completion") {
  check_three_bursts(Styled::Style::early_completion, 100, 0);
}

TEST_CASE("An error from an AtMemory's target ends the run") {
  Bench bench;
  Styled memory{"memory", bench.context, Styled::Style::refusal};
  Tester tester{memory.port()};
  CHECK(is_refused("TLM_BURST_ERROR_RESPONSE", [&] { bench.run([&] { tester.fetch(0, 1_B); }); }));
}

TEST_CASE("Within an Overlap calls return at once and their lateness follows") {
  Bench bench;
  Styled memory{"memory", bench.context, Styled::Style::four_phases};
  Tester tester{memory.port()};
  bench.run([&] {
    CHECK(tester.read_ns(0, 32_B, 0ns) == 100);
    Overlap overlap;
    for (int i = 0; i < 5; ++i) {
      CHECK(tester.read_ns(0, 32_B, 1us) == 100);
    }
    CHECK(global_time() == 100ns);
    CHECK(overlap.finish() == 40ns);
    CHECK(global_time() == 1140ns);
  });
}

} // namespace
} // namespace laegis::test
