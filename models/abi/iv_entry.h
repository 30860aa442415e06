#pragma once

#include "models/base/crypto/gcm.h"

namespace laegis {

/// A VA block's 19-bit index into the IV Bank.
enum class BlockId : std::uint32_t {};
constexpr Count index_of(BlockId id) { return static_cast<Count>(id); }

inline constexpr unsigned id_bits = 19;
inline constexpr unsigned rv_bits = 77;
inline constexpr unsigned bank_tag_bits = 128 - id_bits;
inline constexpr Count iv_bank_entries = Count{1} << id_bits;

__extension__ using Word128 = unsigned __int128;

/// One line of the IV Bank. From bit 0: ID 19 bits, RV 77, V, D, O, R, CTR 9.
struct IvEntry {
  BlockId id{};
  Word128 rv = 0;
  bool valid = false;
  bool dirty = false;
  bool overflow = false;
  bool rotate = false;
  Count counter = 0;

  /// The entry that both sides derive on an ID's first use. `headroom` is IV_HEADROOM.
  static IvEntry first(const Key& bank_seed, BlockId id, Count headroom);
  static IvEntry unpack(Word128 bits);
  Word128 pack() const;

  /// (RV + page) and then ID, most significant bit first.
  Nonce nonce(Count page) const;

  void count_pages(Count pages) { counter = (counter + pages) % pages_per_block; }
  bool can_advance() const;
  /// Adds 512 to RV and clears CTR, or sets O and R if RV has no room.
  void advance();
};

/// The tag's first 109 bits, and then the ID.
Tag bank_trailer(Tag tag, BlockId id);

} // namespace laegis
