#pragma once

#include "models/sim/probes.h"

#include <string>

namespace laegis {

class Context;

/// The data path of every AES-GCM engine on either side of the link; the engine adds the timing.
/// Timing mode runs no AES. Its tag is a checksum of key, nonce, AAD and any bytes that are not
/// elided, and those are masked, so a wrong IV or a message that is never opened still fails.
class AesUnit {
public:
  AesUnit(std::string component, const Context& context);

  /// Returns the trailer.
  Tag seal(SessionKey& key, const Envelope& envelope, ByteView plaintext, ByteSpan ciphertext,
           Time at) const;

  /// Ends the run with an integrity failure unless the trailer verifies. `plaintext` must be
  /// scratch memory, apart from `ciphertext`.
  void open(SessionKey& key, const Envelope& envelope, ByteView ciphertext, const Tag& trailer,
            ByteSpan plaintext, Time at) const;

  /// Deciphers as `open` does, and says whether it would accept. No monitor hears of it.
  bool verifies(SessionKey& key, const Envelope& envelope, ByteView ciphertext, const Tag& trailer,
                ByteSpan plaintext) const;

private:
  std::string component_;
  const Probes& probes_;
  bool real_;
};

} // namespace laegis
