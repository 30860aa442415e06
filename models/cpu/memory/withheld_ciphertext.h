#pragma once

#include "models/sim/probes.h"

#include <map>
#include <memory>

namespace laegis {

/// What `Attributes::withheld` points to. It lives as long as any copy of the ciphertext does.
struct WithheldMessage : WithheldSeal, std::enable_shared_from_this<WithheldMessage> {
  explicit WithheldMessage(const WithheldSeal& seal) : WithheldSeal(seal) {}

  mutable bool released = false;
};

/// Where in private memory ciphertext lies that has not spent its nonce. Each message is reported
/// once, when any of its bytes first gets out. Bytes that are overwritten are forgotten.
class WithheldCiphertext {
public:
  explicit WithheldCiphertext(const Probe<CiphertextRelease>& probe) : probe_(probe) {}

  bool empty() const { return segments_.empty(); }
  /// The first message that has bytes there, or null.
  std::shared_ptr<const WithheldSeal> first_in(HostAddr first, Bytes size) const;

  /// The bytes are now those of `seal`'s message or, if it is null, of none.
  void overwrite(HostAddr first, Bytes size, const WithheldSeal* seal);
  /// The bytes have been read, by someone who passes on the mark of `followed` and of no other.
  void read(HostAddr first, Bytes size, const WithheldSeal* followed, Time at) const;
  void release(const WithheldSeal& seal, Time at) const;

private:
  struct Segment {
    HostAddr first;
    std::shared_ptr<const WithheldMessage> message;
  };

  const Probe<CiphertextRelease>& probe_;
  std::map<HostAddr, Segment> segments_; // by their ends; none overlap
};

} // namespace laegis
