#pragma once

#include "models/abi/probes.h"

#include <string>

namespace laegis {

/// The data path of every AES-GCM engine on either side of the link; the engine adds the timing.
/// An elided message gets a symbolic tag of key, nonce and AAD, so a wrong IV still fails.
class AesUnit {
public:
  AesUnit(std::string component, const Probes& probes)
      : component_(std::move(component)), probes_(probes) {}

  /// Returns the trailer.
  Tag seal(SessionKey& key, const Envelope& envelope, ByteView plaintext, ByteSpan ciphertext,
           Time at) const;

  /// Ends the run with an integrity failure unless the trailer verifies. `plaintext` must be
  /// scratch memory, apart from `ciphertext`.
  void open(SessionKey& key, const Envelope& envelope, ByteView ciphertext, const Tag& trailer,
            ByteSpan plaintext, Time at) const;

private:
  std::string component_;
  const Probes& probes_;
};

} // namespace laegis
