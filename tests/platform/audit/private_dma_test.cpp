#include "models/base/crypto/octets.h"
#include "models/cpu/memory/dma_policy.h"
#include "models/pcie/link.h"
#include "platform/system/run.h"
#include "tests/platform/numbered_pages.h"
#include "tests/platform/runs.h"
#include "tests/support/oracle.h"

namespace laegis::test {
namespace {

const Model open_policy = dma_policy_seam.model("test-open");
const Param<bool> sealed_only{open_policy, "cpu.dma_policy.sealed_only", false, "For the tests."};

class OpenPolicy : public DmaPolicy {
public:
  explicit OpenPolicy(const Config& config) : sealed_only_(config[sealed_only]) {}

  bool admits(const Transaction& transaction) const override {
    return !sealed_only_ || transaction.attributes.link_sealed;
  }

private:
  bool sealed_only_;
};

const Model vouching = link_seam.model("test-vouching");
const Param<bool> seals_reads{vouching, "pcie.seals_reads", true, "For the tests."};
const Param<bool> seals_writes{vouching, "pcie.seals_writes", true, "For the tests."};

/// The host knows a link only by its word that it has sealed a transfer, so this one just says so.
class VouchingLink : public Link {
public:
  using Link::Link;

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return to_device.forward(transaction, at + 400ns);
  }

  Time upstream(const Transaction& transaction, Time at) override {
    if (context().config[transaction.is_write() ? seals_writes : seals_reads]) {
      transaction.attributes.link_sealed = true;
    }
    return to_host.forward(transaction, at + 400ns);
  }
};

const Registered policy_added = dma_policy_seam.add<OpenPolicy>(open_policy, "For the tests.");
const Registered link_added = link_seam.add<VouchingLink>(vouching, "For the tests.");

const Sets direct{"scheme=baseline", "driver.transfer.model=plain", "workload.model=triad",
                  "workload.footprint=3MiB"};
const Sets admitted = direct + Sets{"cpu.dma_policy.model=test-open"};
const Sets sealed = admitted + Sets{"cpu.dma_policy.sealed_only=true", "pcie.model=test-vouching"};

bool says(const Json& result, std::string_view part) {
  return contains(result.at("message").get<std::string>(), part);
}

void debug_access(Memory& memory, tlm::tlm_command command, HostAddr address, ByteSpan data) {
  Payload payload;
  payload.set_command(command);
  payload.set_address(address.value);
  payload.set_data_ptr(writable_octets(data));
  payload.set_data_length(static_cast<unsigned>(data.size()));
  REQUIRE(memory.port().get_base_interface().transport_dbg(payload) == data.size());
}

TEST_CASE("DMA to private pages needs both a policy that admits it and a link that seals it") {
  const Json result = run(GENERATE(direct + Sets{"pcie.model=test-vouching"},
                                   admitted + Sets{"cpu.dma_policy.sealed_only=true"}));
  CHECK(result.at("status") == "device-error");
  CHECK(says(result, "private to the TD"));
  CHECK(result.at("audit").at("plaintext_leaks") == 0);
}

TEST_CASE("private pages that are admitted to a link in clear are a finding in each direction") {
  const auto [link, on_the_way_back] =
      GENERATE(std::pair{Sets{}, false},
               std::pair{Sets{"pcie.model=test-vouching", "pcie.seals_reads=false"}, false},
               std::pair{Sets{"pcie.model=test-vouching", "pcie.seals_writes=false"}, true});
  const Json result = run(admitted + link + Sets{GENERATE("data=real", "data=timing")});
  CAPTURE(link);
  CHECK(result.at("status") == "audit-failure");
  CHECK(says(result, "plaintext crossed the link"));
  // Only the final read-back brings pages to the host, after all 3 MiB have gone to the GPU.
  CHECK((counter(result, "driver.pages_h2d") == 3_MiB / page_size) == on_the_way_back);
}

TEST_CASE("a device cannot claim that the link has sealed its DMA") {
  Run run{Scenario{"", admitted + Sets{"cpu.dma_policy.sealed_only=true"}}.resolve()};
  struct Device : Component {
    using Component::Component;
    Initiator dma{"dma"};
  } device{"device", run.context()};
  device.dma.bind(run.system().link_from_device());
  device.start_thread("forge", [&] {
    device.dma.write((256_GiB).value, zero_page, {},
                     {.requester = Requester::trust_domain, .link_sealed = true});
  });
  const Json result = run.result(run.simulate());
  CHECK(result.at("failure").at("component") == "device.dma");
  CHECK(says(result, "private to the TD"));
}

TEST_CASE("sealed DMA is admitted to private pages and lies in DRAM as XTS ciphertext") {
  Scenario scenario{"", sealed};
  scenario.forget("workload.");
  scenario.add({parse_assignment("workload.model=test-numbered-pages")});
  Run run{scenario.resolve()};
  Memory& dram = run.system().host_memory();

  // What the TD wrote there is wiped first, so that whatever is found came by DMA.
  std::vector<cmd::Copy> copies;
  run.context().probes.command.listen([&](const CommandEvent& event) {
    if (const auto* copy = std::get_if<cmd::CopyToHost>(&event.command)) {
      copies.push_back(*copy);
      Buffer zeros(copy->size.value);
      debug_access(dram, tlm::TLM_WRITE_COMMAND, copy->host, zeros);
    }
  });
  const Json result = run.result(run.simulate());
  CHECK(result.at("status") == "ok");
  CHECK(result.at("verified") == true);

  const Key key = run.context().secret("tme-mk 1");
  Count enciphered = 0;
  for (const cmd::Copy& copy : copies) {
    for (Count page = 0; page < copy.messages(); ++page) {
      const HostAddr address = copy.host.page(page);
      const PageBuffer plaintext = numbered_page(copy.address.page(page));
      Buffer stored(page_size.value);
      debug_access(dram, tlm::TLM_READ_COMMAND, address, stored);
      enciphered += stored == oracle::xts_lines(key, address.value, plaintext) ? 1U : 0U;
    }
  }
  CHECK(enciphered == numbered_pages);
}

TEST_CASE("an injection on a page that DMA takes from or to private memory is blocked") {
  using enum Injection::Kind;
  Setup setup = Scenario{"", sealed}.resolve();
  setup.injections.push_back({GENERATE(flip, replay, drop),
                              GENERATE(Injection::Target::h2d, Injection::Target::d2h), 10,
                              "test"});
  const Json result = run_in_child_process(setup);
  CHECK(result.at("injections").at(0).at("fired") == true);
  CHECK(result.at("injections").at(0).at("blocked") == true);
  CHECK(result.at("status") == "ok");
  CHECK(result.at("verified") == true);
}

} // namespace
} // namespace laegis::test
