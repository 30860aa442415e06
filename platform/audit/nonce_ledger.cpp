#include "platform/audit/nonce_ledger.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>

namespace laegis {
namespace {

/// Enough for any pattern of pages under one RV.
constexpr std::size_t interval_limit = pages_per_block / 2 + 1;

struct Position {
  std::uint32_t stream;
  Word128 number;
};

/// One to one, and chosen so that a well-behaved sender's nonces are consecutive numbers.
Position position_of(Purpose purpose, const Nonce& key_mask, const Nonce& nonce) {
  auto words = std::bit_cast<std::array<std::uint32_t, 3>>(nonce);
  if (purpose == Purpose::bank_page) {
    Word128 bits = 0;
    for (const std::uint32_t word : words) {
      bits = bits << 32 | boost::endian::big_to_native(word);
    }
    return {static_cast<std::uint32_t>(bits % iv_bank_entries), bits >> id_bits};
  }
  const auto mask = std::bit_cast<std::array<std::uint32_t, 3>>(key_mask);
  return {words[1] ^ mask[1], Word128{words[2] ^ mask[2]} << 32 | (words[0] ^ mask[0])};
}

} // namespace

NonceLedger::Verdict NonceLedger::spend(const KeyId& key, const KeyPrints& prints,
                                        const Nonce& key_mask, const Nonce& nonce) {
  if (last_.spent == nullptr || last_.prints.key != prints.key ||
      last_.prints.secret != prints.secret || last_.key != key) {
    last_ = {key, prints, spent_under(key, prints, key_mask)};
    if (last_.spent == nullptr) {
      return Verdict::too_old;
    }
  }
  const Position position = position_of(last_.spent->purpose, last_.spent->mask, nonce);
  return last_.spent->streams[position.stream].spend(position.number);
}

[[gnu::noinline]] NonceLedger::Spent*
NonceLedger::spent_under(const KeyId& key, const KeyPrints& prints, const Nonce& key_mask) {
  Generation& current = generations_[prints.secret ^ key.id_without_generation()];
  if (key.generation < current.number) {
    return nullptr;
  }
  if (key.generation > current.number) {
    keys_[current.print] = {.is_retired = true};
  }
  current = {key.generation, prints.key};
  Spent& spent = keys_[prints.key];
  if (!std::exchange(spent.is_used, true)) {
    spent.purpose = key.purpose;
    spent.mask = key_mask;
  }
  return spent.is_retired ? nullptr : &spent;
}

[[gnu::noinline]] NonceLedger::Verdict NonceLedger::Stream::spend_out_of_turn(Word128 number) {
  if (number < floor) {
    return Verdict::too_old;
  }
  auto next = std::ranges::upper_bound(spent, number, {}, &Interval::end);
  if (next != spent.end() && next->first <= number) {
    return Verdict::reused;
  }
  next = spent.insert(next, {number, number + 1});
  if (next + 1 != spent.end() && next[1].first == next->end) {
    next->end = next[1].end;
    spent.erase(next + 1);
  }
  if (next != spent.begin() && next[-1].end == next->first) {
    next[-1].end = next->end;
    spent.erase(next);
  }
  if (spent.size() > interval_limit) {
    floor = spent.front().end;
    spent.erase(spent.begin());
  }
  return Verdict::fresh;
}

Count NonceLedger::intervals() const {
  Count total = 0;
  keys_.for_each([&](const Spent& key) {
    key.streams.for_each([&](const Stream& stream) { total += stream.spent.size(); });
  });
  return total;
}

} // namespace laegis
