#include "platform/audit/auditor.h"
#include "platform/system/card/gpu_card.h"
#include "platform/system/rehearsal.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "tests/platform/peers/outcomes.h"

namespace laegis::test {
namespace {

const Sets relay{"workload.model=test-relay", "scheme=baseline"};
const Sets small_ring{"workload.model=allreduce", "workload.memory=device", "workload.n=8192",
                      "scheme=baseline"};

TEST_CASE("Two GPUs with one secret fail the audit") {
  const Setup setup = Scenario{"", relay + on_gpus(2, "staged")}.resolve();
  Context context{setup.config};
  const TenantWorkloads workloads{setup};
  System system{context};
  const auto& gpus = system.tenants().front().gpus;
  const Auditor auditor{context, {&gpus[0].context, &gpus[1].context}};
  gpus[1].install_secret(context.session_secret());
  dynamic_cast<Gsp&>(*sc_core::sc_find_object((module_name(0, 1, "gpu") + ".gsp").c_str()))
      .install_secret(context.session_secret());

  const Failure failure = simulate(context, system, workloads.all()).failure.value();
  CHECK(failure.status == Status::audit_failure);
  CHECK(contains(failure.cause, "is used twice"));
}

TEST_CASE("A bank entry that travels with its block fails the audit") {
  const Sets careless =
      relay + on_gpus(2, "staged") + Sets{"driver.transfer.model=test-careless-iv-bank"};
  run_until("ok", careless);
  run_until("audit-failure", careless + Sets{"driver.transfer.bug=entry-travels"}, "is used twice");
}

TEST_CASE("One key for both directions of a pair fails the audit") {
  run_until("ok", small_ring + on_gpus(2, "nvlink-encrypted"));
  run_until("audit-failure", small_ring + on_gpus(2, "test-one-key"), "is used twice");
}

TEST_CASE("Only a link that is promised to be encrypted fails the audit in clear") {
  run_until("ok", small_ring + on_gpus(2, "nvlink"));
  run_until("audit-failure", small_ring + on_gpus(2, "test-clear"), "between two GPUs in clear");
}

TEST_CASE("One tenant's page that is given to another is caught") {
  const Sets careless = relay + Sets{"driver.transfer.model=test-shares-frames"};
  run_until("ok", careless);
  run_until("driver-error", careless + Sets{"tenant.count=2"});
  run_until("audit-failure", careless + Sets{"tenant.count=2", "driver_checks=false"},
            "has reached a page of tenant");
}

TEST_CASE("An attack on the peer link is detected only where that is encrypted") {
  const Folder folder;
  const std::string attack = attack_in(folder, GENERATE("flip", "replay", "drop"), "peer", 3);
  run_until("integrity-failure", small_ring + on_gpus(2, "nvlink-encrypted"), "peer", attack);
  run_until("wrong-output", small_ring + on_gpus(2, "nvlink"), "", attack);
  const Json staged = run_until("ok", small_ring + on_gpus(2, "staged"), "", attack);
  CHECK(staged.at("injections").at(0).at("fired") == false);
}

TEST_CASE("An attack on a staged copy is detected on either GPU's link") {
  const Folder folder;
  run_until("integrity-failure", relay + on_gpus(2, "staged"), "gpu1",
            attack_in(folder, "flip", "h2d", 20));
  run_until("integrity-failure", relay + on_gpus(2, "staged"), "cpu.cipher",
            attack_in(folder, "flip", "d2h", 20));
}

TEST_CASE("Keys for pages rotate by use") {
  // A page uses 257, so this is 1,024 pages, and triad uploads 4,096.
  const Sets triad{"workload.model=triad", "workload.n=2097152", "gpu.copy_engine.count=1",
                   GENERATE("scheme=baseline", "scheme=laegis-ifn")};
  CHECK(counter(run_until("ok", triad), "driver.key_rotations") == 0);
  const Json limited = run_until("ok", triad + Sets{"key_limit=263168"});
  CHECK(counter(limited, "driver.key_rotations") >=
        counter(limited, "driver.pages_h2d") / 1024 - 1);
  CHECK(counter(limited, "driver.key_rotations") <= counter(limited, "driver.pages_h2d") / 512);
  run_until("ok",
            on_gpus(2, "nvlink-encrypted") + Sets{"workload.model=peer-copy", "key_limit=131584"});
}

} // namespace
} // namespace laegis::test
