#include "platform/audit/auditor.h"

#include "platform/audit/promises.h"

#include <fmt/format.h>

#include <set>

namespace laegis {

namespace {

/// A plain NVLink lies inside the trusted group. Any other must keep the scheme's promise itself.
bool promises_peer_link(const Config& config) {
  const auto is_a = [&](std::string_view base) {
    return Registry::instance().is_a({"peer", config.entries().at("peer.model").value.text},
                                     {"peer", base});
  };
  return config[promises::confidentiality] && (!is_a("nvlink") || is_a("nvlink-encrypted"));
}

} // namespace

Auditor::Auditor(Context& context, const std::vector<Context*>& gpus)
    : unique_nonces_(context.config[promises::unique_nonces]) {
  Probes& probes = context.probes;
  probes.sealed.listen([this](const CipherEvent& message) { sealed(message); });
  probes.release.listen([this](const CiphertextRelease& release) { released(release); });
  probes.opened.listen([this](const CipherEvent& message) { opened(message); });
  probes.command.listen([this](const CommandEvent& event) { history_.on_command(event); });
  if (context.config[promises::sealed_commands]) {
    for (Context* gpu : gpus.empty() ? std::vector{&context} : gpus) {
      watch_commands(gpu->probes);
    }
  }
  probes.trespass.listen([this](const Trespass& trespass) { on_trespass(trespass); });
  if (promises_peer_link(context.config)) {
    probes.peer_exposure.listen([this](const PeerExposure& each) { on_peer_exposure(each); });
  }
  if (context.config[promises::confidentiality]) {
    probes.exposure.listen([this](const Exposure& exposure) { on_exposure(exposure); });
  }
  if (context.config[promises::link_integrity]) {
    probes.unauthenticated.listen([this](const Exposure& exposure) { unauthenticated(exposure); });
  }
  if (context.config[promises::hbm_confidentiality]) {
    probes.clear_in_hbm.listen([this](const PlaintextInHbm& access) { clear_in_hbm(access); });
  }
  if (unique_nonces_) {
    probes.pad.listen([this](const PadUse& use) { on_pad_use(use); });
  }
}

void Auditor::sealed(const CipherEvent& message) {
  ++tally_.messages;
  history_.sealed(message);
  const Envelope& envelope = message.envelope;
  if (!unique_nonces_ || envelope.withheld) {
    return;
  }
  const NonceLedger::Verdict verdict = ledger_.spend(message.key, envelope.nonce);
  if (verdict != NonceLedger::Verdict::fresh) {
    fail_nonce_reuse(verdict, message.key.id, envelope.nonce, message.time,
                     {Status::audit_failure, std::string{message.engine}, "",
                      envelope.address ? std::optional{envelope.address->value} : std::nullopt,
                      envelope.channel});
  }
}

void Auditor::released(const CiphertextRelease& release) {
  const WithheldSeal& seal = release.seal;
  history_.released(seal);
  if (!unique_nonces_) {
    return;
  }
  const NonceLedger::Verdict verdict = ledger_.spend(seal.key, seal.prints, seal.mask, seal.nonce);
  if (verdict != NonceLedger::Verdict::fresh) {
    fail_nonce_reuse(verdict, seal.key, seal.nonce, release.time,
                     {Status::audit_failure, "cpu.memory",
                      "a withheld message left private memory, and ", seal.address.value,
                      seal.channel});
  }
}

void Auditor::fail_nonce_reuse(NonceLedger::Verdict verdict, const KeyId& key, const Nonce& nonce,
                               Time time, Failure failure) {
  ++tally_.nonce_reuses;
  evidence_ = {time, {{nonce, key.generation}}, std::nullopt};
  failure.cause += fmt::format(
      "nonce {} of the {} {} key {}", to_hex(nonce), name_of(key.direction), name_of(key.purpose),
      verdict == NonceLedger::Verdict::reused ? "is used twice"
                                              : "is older than those in use, and may be spent");
  throw RunError(std::move(failure));
}

void Auditor::opened(const CipherEvent& message) {
  if (!message.accepted) {
    ++tally_.rejected;
    evidence_ = {message.time,
                 history_.sender_of(message),
                 {{message.envelope.nonce, message.key.id.generation}}};
  }
  history_.opened(message);
}

void Auditor::watch_commands(Probes& gpu) {
  const auto sealed_channels = std::make_shared<std::set<unsigned>>();
  gpu.opened.listen_to_own([sealed_channels](const CipherEvent& message) {
    if (message.key.id.purpose == Purpose::command) {
      sealed_channels->insert(message.envelope.channel);
    }
  });
  const auto check = [this, sealed_channels](const auto& command) {
    if (!sealed_channels->contains(command.channel)) {
      unsealed_command(command.channel, command.time);
    }
  };
  gpu.command.listen_to_own(check);
  gpu.custom_command.listen_to_own(check);
}

void Auditor::unsealed_command(unsigned channel, Time time) {
  ++tally_.plaintext_leaks;
  evidence_.time = time;
  throw RunError({Status::audit_failure, "gpu.front_end",
                  "a command crossed the link in clear, and nothing authenticates it", std::nullopt,
                  channel});
}

void Auditor::on_trespass(const Trespass& trespass) {
  ++tally_.plaintext_leaks;
  evidence_.time = trespass.time;
  throw RunError(
      {Status::audit_failure, "cpu.memory",
       fmt::format("tenant{} has reached a page of tenant{}'s", trespass.intruder, trespass.owner),
       trespass.address.value});
}

void Auditor::on_peer_exposure(const PeerExposure& exposure) {
  ++tally_.plaintext_leaks;
  evidence_.time = exposure.time;
  throw RunError({Status::audit_failure, "peer",
                  to_text(exposure.size) + " of HBM crossed the link between two GPUs in clear"});
}

void Auditor::on_pad_use(const PadUse& use) {
  if (const std::optional<PadLedger::Reuse> reuse = pads_.spend(use)) {
    ++tally_.nonce_reuses;
    evidence_.time = use.time;
    throw RunError({Status::audit_failure, std::string{use.engine},
                    fmt::format("a pad may be used twice: this address is enciphered under counter "
                                "{}, and was under {} before",
                                reuse->counter, reuse->highest),
                    reuse->address});
  }
}

void Auditor::unauthenticated(const Exposure& exposure) {
  evidence_.time = exposure.time;
  throw RunError(
      {Status::audit_failure, "pcie",
       fmt::format("{} of the application's data crossed the link without a tag, against "
                   "promises.link_integrity",
                   to_text(exposure.size)),
       exposure.address.value});
}

void Auditor::clear_in_hbm(const PlaintextInHbm& access) {
  ++tally_.plaintext_leaks;
  evidence_.time = access.time;
  throw RunError({Status::audit_failure, "gpu.memory_encryption",
                  "a kernel uses HBM that is not enciphered, against promises.hbm_confidentiality",
                  access.address.value});
}

void Auditor::on_exposure(const Exposure& exposure) {
  ++tally_.plaintext_leaks;
  evidence_.time = exposure.time;
  throw RunError({Status::audit_failure, exposure.on_link ? "pcie" : "cpu.memory",
                  fmt::format("{} of the application's plaintext {}", to_text(exposure.size),
                              exposure.on_link ? "crossed the link"
                                               : "were written to memory that is not private"),
                  exposure.address.value});
}

} // namespace laegis
