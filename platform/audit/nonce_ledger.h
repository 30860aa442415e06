#pragma once

#include "models/sim/probes.h"

namespace laegis {

/// The nonces that each key, told by its bytes, has protected a message with. They are kept as
/// intervals, a bounded number for each counter and each ID, so memory follows the footprint and
/// not the run's length.
class NonceLedger {
public:
  enum class Verdict : std::uint8_t {
    fresh,
    reused,
    too_old // it lies among nonces, or under a key, that the sender had left behind
  };

  Verdict spend(const KeyId& key, const KeyPrints& prints, const Nonce& key_mask,
                const Nonce& nonce);
  Verdict spend(const SessionKey& key, const Nonce& nonce) {
    return spend(key.id, key.prints, key.material.mask, nonce);
  }

  Count intervals() const;

private:
  struct Interval {
    Word128 first;
    Word128 end;
  };
  /// The nonces that differ only in their count, or only in their RV.
  struct Stream {
    Word128 floor = 0; // gaps below it have been forgotten
    std::vector<Interval> spent;

    Verdict spend(Word128 number) {
      if (spent.empty() || spent.back().end != number) {
        return spend_out_of_turn(number);
      }
      ++spent.back().end;
      return Verdict::fresh;
    }
    Verdict spend_out_of_turn(Word128 number);
  };
  struct Spent {
    /// These two say how its nonces are laid out, and stay as its first user had them.
    Purpose purpose{};
    Nonce mask{};
    bool is_used = false;
    bool is_retired = false;
    FlatMap<Stream> streams{};
  };
  struct Generation {
    Count number = 0;
    std::uint64_t print = 0;
  };

  /// Messages come in runs under one key.
  struct LastKey {
    KeyId key{};
    KeyPrints prints;
    Spent* spent = nullptr;
  };

  /// Null if the key is too old.
  Spent* spent_under(const KeyId& key, const KeyPrints& prints, const Nonce& key_mask);

  LastKey last_;
  FlatMap<Spent> keys_;             // by their bytes' print
  FlatMap<Generation> generations_; // the latest of each secret and id_without_generation
};

} // namespace laegis
