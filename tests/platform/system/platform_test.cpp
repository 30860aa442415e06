#include "platform/system/platform.h"

#include "platform/io/child_process.h"
#include "tests/platform/runs.h"

#include <tlm_utils/simple_initiator_socket.h>

namespace laegis::test {
namespace {

const Sets triad{"workload.model=triad", "workload.footprint=3MiB"};

/// A user's module, with nothing of ours in it.
struct Guest : sc_core::sc_module {
  Guest(const sc_core::sc_module_name& name, TargetPort& target,
        const std::function<void(Guest&)>& body)
      : sc_module(name) {
    socket.bind(target);
    sc_core::sc_spawn([this, body] { body(*this); });
  }

  /// Waits until the access is done.
  tlm::tlm_response_status access(tlm::tlm_command command, std::uint64_t address,
                                  std::vector<unsigned char>& data) {
    Payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(static_cast<unsigned>(data.size()));
    payload.set_streaming_width(static_cast<unsigned>(data.size()));
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    wait(delay);
    return payload.get_response_status();
  }

  tlm_utils::simple_initiator_socket<Guest> socket{"socket"};
};

TEST_CASE("a Platform alone gives the result of laegis run") {
  const Json expected = run(triad);
  Platform platform{"", triad};
  Count batches = 0;
  platform.context().probes.batch.listen([&](const BatchRecord& /*batch*/) { ++batches; });
  const Platform::Result result = platform.run();
  CHECK(result.status == Status::ok);
  CHECK(result.message.empty());
  CHECK(whole_ns(result.time) == expected.at("time_ns"));
  CHECK(result.json == to_text(expected));
  CHECK(batches == counter(expected, "driver.batches"));
  CHECK(platform.context().region.counters().at("driver.batches") == batches);
}

TEST_CASE("a Platform returns a failed run as a result") {
  const Platform::Result result = Platform{"flip-h2d"}.run();
  CHECK(result.status == Status::integrity_failure);
  CHECK(contains(result.message, "does not verify"));
}

TEST_CASE("a module that never stops reading HBM slows a Platform and leaves its output alone") {
  const Json alone = run(triad);
  Platform platform{"", triad};
  const Guest guest{"guest", platform.hbm(), [](Guest& self) {
                      std::vector<unsigned char> data((256_KiB).value);
                      while (self.access(tlm::TLM_READ_COMMAND, 0, data) == tlm::TLM_OK_RESPONSE) {}
                    }};
  const Json shared = Json::parse(platform.run().json);
  CHECK(shared.at("status") == "ok");
  CHECK(shared.at("output_sha256") == alone.at("output_sha256"));
  CHECK(shared.at("time_ns") > alone.at("time_ns"));
}

TEST_CASE("a module on a Platform's link is a device and cannot reach private pages") {
  const bool trust_domain = GENERATE(true, false);
  const std::string response = in_child_process([&] {
    Platform platform{"", triad + Sets{trust_domain ? "scheme=baseline" : "scheme=plain"}};
    tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE;
    const Guest guest{"guest", platform.host(), [&](Guest& self) {
                        std::vector<unsigned char> data(64);
                        status = self.access(tlm::TLM_READ_COMMAND, (256_GiB).value, data);
                      }};
    platform.run();
    return std::to_string(status);
  });
  CHECK(std::stoi(response) ==
        (trust_domain ? tlm::TLM_ADDRESS_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE));
}

TEST_CASE("a Platform is built once and runs once but wrong input may be mended") {
  CHECK(contains(message_of<InputError>([] { Platform{"", {"hbm.stack=2"}}; }), "hbm.stacks"));
  Platform platform{"", triad};
  CHECK(contains(message_of<std::logic_error>([] { Platform{}; }), "only one Platform"));
  CHECK(platform.run().status == Status::ok);
  CHECK(contains(message_of<std::logic_error>([&] { platform.run(); }), "only once"));
}

TEST_CASE("a Platform refuses another time resolution") {
  sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
  CHECK(contains(message_of<std::logic_error>([] { Platform{}; }), "1 ps"));
}

TEST_CASE("what a listener throws comes out of a Platform's run") {
  Platform platform{"", triad};
  platform.context().probes.batch.listen(
      [](const BatchRecord& /*batch*/) { throw std::range_error("mine"); });
  CHECK(message_of<std::range_error>([&] { platform.run(); }) == "mine");
}

TEST_CASE("what a user's thread throws comes out of a Platform's run as a report") {
  Platform platform{"", triad};
  const Guest guest{"guest", platform.hbm(), [](Guest& /*self*/) {
                      sc_core::wait(to_sc(100us));
                      throw std::range_error("the guest gave up");
                    }};
  CHECK(contains(message_of<sc_core::sc_report>([&] { platform.run(); }), "the guest gave up"));
}

TEST_CASE("an early sc_stop ends a Platform's run as stalled") {
  Platform platform{"", triad};
  const Guest guest{"guest", platform.hbm(), [](Guest& /*self*/) {
                      sc_core::wait(to_sc(100us));
                      sc_core::sc_stop();
                    }};
  const Platform::Result result = platform.run();
  CHECK(result.status == Status::stalled);
  CHECK(contains(result.message, "sc_stop"));
}

TEST_CASE("a Platform does not silence the user's reports") {
  static bool displayed = false;
  sc_core::sc_report_handler::set_handler(
      [](const sc_core::sc_report& /*report*/, const sc_core::sc_actions& actions) {
        displayed = (actions & sc_core::SC_DISPLAY) != 0;
      });
  Platform platform{"", triad};
  const Guest guest{"guest", platform.hbm(),
                    [](Guest& /*self*/) { SC_REPORT_WARNING("guest", "look at this"); }};
  platform.run();
  CHECK(displayed);
}

} // namespace
} // namespace laegis::test
