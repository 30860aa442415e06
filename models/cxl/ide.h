#pragma once

#include "models/base/crypto/gcm_stream.h"
#include "models/base/util/errors.h"
#include "models/cxl/message.h"
#include "models/cxl/model.h"
#include "models/sim/context.h"

namespace laegis::cxl {

/// Integrity and Data Encryption, at both ends of one direction. Each epoch of flits is one
/// AES-256-GCM message.
class Ide {
public:
  Ide(Context& context, Direction direction);

  bool enciphers() const { return sender_.has_value(); }

  /// Places the message in the epochs: pads it, and says where its MACs go. Returns the slots
  /// that those take.
  Count frame(Message& message);
  /// When the receiver may use a message that would have arrived so without IDE.
  BurstTimes release(const Message& message, BurstTimes arrival) const;

  void seal(Message& message);
  /// In containment mode, a MAC that fails ends the run here.
  void open(Message& message);
  /// In skid mode it ends the run here, once the data has been used.
  void raise_failure() const;
  /// Closes the open epoch with a truncated MAC.
  std::optional<Failure> drain();

private:
  enum class Mode : std::uint8_t { off, skid, containment };

  /// Each end counts its own epochs, so no nonce is sent and a replay cannot verify.
  class Endpoint {
  public:
    Endpoint(const KeyMaterial& material, GcmStream::Role role);

    void process(ByteSpan slots) { gcm_.process(slots); }
    decltype(Mac::tag) close_epoch();
    Count epoch() const { return epoch_; }

  private:
    Nonce mask_;
    Count epoch_ = 1;
    GcmStream gcm_;
  };

  static Mode mode_of(const Config& config);
  void verify(const Mac& mac);

  Direction direction_;
  Mode mode_;
  Count epoch_slots_;
  Time latency_{};
  Count& macs_;
  Count filled_ = 0; // slots of the open epoch
  std::optional<Endpoint> sender_;
  std::optional<Endpoint> receiver_;
  std::optional<Failure> failure_;
};

} // namespace laegis::cxl
