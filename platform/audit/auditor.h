#pragma once

#include "models/base/util/errors.h"
#include "models/sim/context.h"
#include "platform/audit/message_history.h"
#include "platform/audit/nonce_ledger.h"
#include "platform/audit/pad_ledger.h"

namespace laegis {

/// Holds a run to what its scheme promises. It listens to the cipher engines and the memory
/// controller, never to the driver, and its first finding ends the run.
class Auditor {
public:
  struct Tally {
    Count messages = 0;
    Count nonce_reuses = 0;
    Count plaintext_leaks = 0;
    Count rejected = 0;
  };
  /// What is known of a finding or of a rejected message.
  struct Evidence {
    std::optional<Time> time;
    std::optional<MessageHistory::NonceAndGeneration> sender;
    std::optional<MessageHistory::NonceAndGeneration> receiver;
  };

  /// `gpus` are the scopes of the GPUs, if there are any besides `context` itself.
  explicit Auditor(Context& context, const std::vector<Context*>& gpus = {});
  Auditor(const Auditor&) = delete;
  Auditor& operator=(const Auditor&) = delete;

  const Tally& tally() const { return tally_; }
  const Evidence& evidence() const { return evidence_; }
  MessageHistory::Timeline events_near(std::optional<std::uint64_t> address) const {
    return address ? history_.events_near(VirtAddr{*address}) : MessageHistory::Timeline{};
  }

private:
  void sealed(const CipherEvent& message);
  void released(const CiphertextRelease& release);
  /// Completes `failure`'s cause, and throws it.
  [[noreturn]] void fail_nonce_reuse(NonceLedger::Verdict verdict, const KeyId& key,
                                     const Nonce& nonce, Time time, Failure failure);
  void opened(const CipherEvent& message);
  void watch_commands(Probes& gpu);
  [[noreturn]] void unsealed_command(unsigned channel, Time time);
  [[noreturn]] void on_trespass(const Trespass& trespass);
  [[noreturn]] void on_peer_exposure(const PeerExposure& exposure);
  void on_pad_use(const PadUse& use);
  [[noreturn]] void clear_in_hbm(const PlaintextInHbm& access);
  [[noreturn]] void on_exposure(const Exposure& exposure);
  [[noreturn]] void unauthenticated(const Exposure& exposure);

  bool unique_nonces_;
  Tally tally_;
  Evidence evidence_;
  NonceLedger ledger_;
  PadLedger pads_;
  MessageHistory history_;
};

} // namespace laegis
