#include "platform/monitors/auditor.h"

#include "models/base/errors.h"

#include <fmt/core.h>

namespace laegis {
namespace {

const Param<bool> unique_nonces{every_model, "promises.unique_nonces", true,
                                "Audited: under one key, a nonce seals at most one message."};
const Param<bool> confidentiality{
    every_model, "promises.confidentiality", true,
    "Audited: the application's plaintext never reaches shared memory or the link."};

const Param<bool> sealed_commands{
    every_model, "promises.sealed_commands", true,
    "Audited: the GPU obeys only channels whose pushes it authenticates."};

} // namespace

Auditor::Auditor(Context& context) : unique_nonces_(context.config[unique_nonces]) {
  Probes& probes = context.probes;
  probes.sealed.listen([this](const CipherEvent& message) { sealed(message); });
  probes.opened.listen([this](const CipherEvent& message) { opened(message); });
  probes.command.listen([this](const CommandEvent& event) { history_.commanded(event); });
  if (context.config[sealed_commands]) {
    probes.command.listen([this](const CommandEvent& event) { check_sealed(event); });
  }
  if (context.config[confidentiality]) {
    probes.exposure.listen([this](const Exposure& exposure) { exposed(exposure); });
  }
}

void Auditor::sealed(const CipherEvent& message) {
  using enum NonceLedger::Verdict;
  ++tally_.messages;
  history_.sealed(message);
  const Envelope& envelope = message.envelope;
  const NonceLedger::Verdict verdict =
      unique_nonces_ ? ledger_.spend(message.key, envelope.nonce) : fresh;
  if (verdict == fresh) {
    return;
  }
  ++tally_.nonce_reuses;
  const KeyId& key = message.key.id;
  evidence_ = {message.time, {{envelope.nonce, key.generation}}, std::nullopt};
  Failure failure{Status::audit_failure, std::string{message.engine},
                  fmt::format("nonce {} of the {} {} key {}", to_hex(envelope.nonce),
                              name_of(key.direction), name_of(key.purpose),
                              verdict == reused ? "is used twice"
                                                : "is older than those in use, and may be spent")};
  failure.channel = envelope.channel;
  if (envelope.address) {
    failure.address = envelope.address->value;
  }
  throw RunError(std::move(failure));
}

void Auditor::opened(const CipherEvent& message) {
  if (!message.accepted) {
    ++tally_.rejected;
    evidence_ = {message.time,
                 history_.sender_of(message),
                 {{message.envelope.nonce, message.key.id.generation}}};
  }
  if (message.key.id.purpose == Purpose::command) {
    sealed_channels_.insert(message.envelope.channel);
  }
  history_.opened(message);
}

void Auditor::check_sealed(const CommandEvent& event) {
  if (!sealed_channels_.contains(event.channel)) {
    ++tally_.plaintext_leaks;
    evidence_.time = event.time;
    throw RunError({Status::audit_failure, "gpu.front_end",
                    "a command crossed the link in clear, and nothing authenticates it",
                    std::nullopt, event.channel});
  }
}

void Auditor::exposed(const Exposure& exposure) {
  ++tally_.plaintext_leaks;
  evidence_.time = exposure.time;
  throw RunError({Status::audit_failure, exposure.on_link ? "pcie" : "cpu.memory",
                  fmt::format("{} of the application's plaintext {}", to_text(exposure.size),
                              exposure.on_link ? "crossed the link"
                                               : "were written to memory that is not private"),
                  exposure.address.value});
}

} // namespace laegis
