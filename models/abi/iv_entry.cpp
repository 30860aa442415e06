#include "models/abi/iv_entry.h"

#include "models/base/crypto/hash.h"

#include <boost/endian/conversion.hpp>

#include <cstring>

namespace laegis {
namespace {

constexpr Word128 rv_limit = Word128{1} << rv_bits;
constexpr unsigned flags_shift = id_bits + rv_bits;
constexpr BitField valid_bit{0, 0};
constexpr BitField dirty_bit{1, 1};
constexpr BitField overflow_bit{2, 2};
constexpr BitField rotate_bit{3, 3};
constexpr BitField counter_bits{12, 4};

} // namespace

IvEntry IvEntry::first(const Key& bank_seed, BlockId id, Count headroom) {
  const Word128 random = derive<Word128>(bank_seed, "rv " + std::to_string(index_of(id)));
  const Word128 rv = headroom == 0 ? random % rv_limit / pages_per_block * pages_per_block
                                   : rv_limit - Word128{headroom} * pages_per_block;
  return {.id = id, .rv = rv, .valid = true};
}

IvEntry IvEntry::unpack(Word128 bits) {
  const auto flags = static_cast<std::uint64_t>(bits >> flags_shift);
  return {static_cast<BlockId>(bits % iv_bank_entries),
          (bits >> id_bits) % rv_limit,
          valid_bit.get(flags) != 0,
          dirty_bit.get(flags) != 0,
          overflow_bit.get(flags) != 0,
          rotate_bit.get(flags) != 0,
          counter_bits.get(flags)};
}

Word128 IvEntry::pack() const {
  const std::uint64_t flags = valid_bit.put(valid) | dirty_bit.put(dirty) |
                              overflow_bit.put(overflow) | rotate_bit.put(rotate) |
                              counter_bits.put(counter);
  return index_of(id) | rv << id_bits | Word128{flags} << flags_shift;
}

Nonce IvEntry::nonce(Count page) const {
  const Word128 bits = (rv + page) << id_bits | index_of(id);
  const auto head = boost::endian::native_to_big(static_cast<std::uint32_t>(bits >> 64));
  const auto tail = boost::endian::native_to_big(static_cast<std::uint64_t>(bits));
  Nonce nonce;
  std::memcpy(nonce.data(), &head, sizeof head);
  std::memcpy(nonce.data() + sizeof head, &tail, sizeof tail);
  return nonce;
}

bool IvEntry::can_advance() const { return rv + pages_per_block < rv_limit; }

void IvEntry::advance() {
  if (can_advance()) {
    rv += pages_per_block;
    counter = 0;
  } else {
    overflow = rotate = true;
  }
}

Tag bank_trailer(Tag tag, BlockId id) {
  constexpr BitField id_field{id_bits - 1, 0};
  auto words = std::bit_cast<std::array<std::uint64_t, 2>>(tag);
  const std::uint64_t kept = boost::endian::big_to_native(words[1]) & ~id_field.mask();
  words[1] = boost::endian::native_to_big(kept | id_field.put(index_of(id)));
  return std::bit_cast<Tag>(words);
}

} // namespace laegis
