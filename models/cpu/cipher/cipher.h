#pragma once

#include "models/abi/hal.h"
#include "models/base/config/seam.h"
#include "models/sim/aes_unit.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

#include <variant>

namespace laegis {

struct CipherJob {
  enum class Operation : std::uint8_t { seal, open };

  Operation operation;
  std::variant<const PageMessages*, ControlMessage*> messages;
  /// The ciphertext goes to private memory, so the memory controller is to say if it gets out.
  bool withheld = false;
  Keyring* keys = nullptr; // null for the first GPU's
  std::uint8_t tenant = 0;
};

/// The TD's AES-256-GCM. This class moves the bytes; a variant says what that costs.
class Cipher : public Component {
public:
  Cipher(const sc_core::sc_module_name& name, Context& context);

  Callee<CipherJob> jobs;
  Initiator memory{"memory"};

protected:
  /// One contiguous run that the driver hands over at once.
  struct Work {
    Bytes bytes;
    Count calls;
    bool is_control;
    bool in_user_space;
    bool reads_uncached = false; // these two are of the plaintext
    bool writes_uncached = false;
  };

private:
  /// How long work that starts at `at` takes. It includes reading and writing the data, unless the
  /// memory is slower still.
  virtual Time cost(const Work& work, Time at) = 0;

  Time run(const CipherJob& job, Time at);
  Time run(const CipherJob& job, const PageMessages& messages, Time at);
  Time run(const CipherJob& job, ControlMessage& message, Time at);
  /// Takes a page every `pace`, and returns when the last is stored. `buffers` has room for two.
  Time process(const CipherJob& job, const PageMessages& messages, PageMessage& message,
               ByteSpan buffers, Time at, Time pace);
  /// `work` has a call for each message, which the mode may reduce.
  Time charge(CipherCostMode cost_mode, Work work, Time at);

  SessionKey& key_for(const CipherJob& job, KeyId id) {
    return (job.keys != nullptr ? *job.keys : keys_)[id];
  }

  Keyring keys_;
  AesUnit aes_;
  Time& busy_;
  std::vector<std::byte> ciphertext_; // of the control message in hand
};

inline const Seam<Cipher, const char*, Context&> cipher_seam{every_model, "cpu.cipher", "software",
                                                             "How the CPU computes AES-256-GCM."};

} // namespace laegis
