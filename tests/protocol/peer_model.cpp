#include "tests/protocol/peer_model.h"

namespace laegis::test::protocol {
namespace {

class PeerModel : private Peers {
  static constexpr Small most_stores = 2; // for each stream, between resets

  struct Packet {
    Small slot = 0;
    Message message{};
    bool operator==(const Packet&) const = default;
  };
  struct Stream {
    Small renewals = 0, stores = 0;
    std::array<Small, 2> sent{}, received{}; // by slot, if a rotation restarts the count
    Fifo<Packet> link{};
    bool operator==(const Stream&) const = default;
  };

public:
  struct State {
    std::array<Stream, 2> streams{};
    std::array<bool, 2> installed{true, false}; // the receivers' slots
    Small sending_slot = 0;
    bool was_reset = false;
    bool operator==(const State&) const = default;
  };

  explicit PeerModel(const Peers& peers) : Peers(peers) {}

  void moves(const State& s, Moves<State>& out) const {
    for (Small i = 0; i < 2; ++i) {
      for (Small address = 0; address < 2; ++address) {
        store(s, i, {tenant_of(i), address, 0}, out);
        store(s, i, {tenant_of(i), address, 1}, out);
      }
      receive(s, i, out);
      reset(s, i, out);
    }
    rotate(s, out);
  }

private:
  Small tenant_of(Small i) const { return streams == Streams::two_tenants ? i : 0; }
  Small counter_of(Small i) const { return mistake == Mistake::one_count ? 0 : i; }
  Small count_of(Small slot) const {
    return mistake == Mistake::rotation_restarts_count ? slot : 0;
  }

  Seal seal(const State& s, Small i, Small slot, Small count, Small address) const {
    const bool channels = streams == Streams::two_channels;
    const int owner = channels || mistake == Mistake::one_key ? 0 : i;
    const int channel = channels && mistake != Mistake::channel_not_in_nonce ? counter_of(i) : 0;
    return {small(1 + owner + 2 * (slot + 2 * s.streams[i].renewals)),
            small(channel + 2 * (mistake == Mistake::address_as_nonce ? address : count)),
            small(mistake == Mistake::address_not_in_aad ? 0 : address)};
  }

  void store(const State& s, Small i, Content content, Moves<State>& out) const {
    if (s.streams[i].stores == most_stores) {
      return;
    }
    State next = s;
    const Small count = next.streams[counter_of(i)].sent[count_of(s.sending_slot)]++;
    const Message message{seal(s, i, s.sending_slot, count, content.address), content};
    ++next.streams[i].stores;
    next.streams[i].link.push({s.sending_slot, message});
    out.push_back({{"store", {i, message}}, next});
  }

  void receive(const State& s, Small i, Moves<State>& out) const {
    if (s.streams[i].link.empty()) {
      return;
    }
    State next = s;
    const Packet packet = next.streams[i].link.pop();
    ++next.streams[counter_of(i)].received[count_of(packet.slot)];
    for (Small slot = 0; slot < 2; ++slot) {
      for (Small address = 0; address < 2; ++address) {
        const bool forged = slot != packet.slot || address != packet.message.content.address;
        out.push_back({{forged ? "receive-forged-header" : "receive",
                        {i, {}, packet.message, expected(s, i, packet, slot, address), forged}},
                       next});
      }
    }
  }

  Message expected(const State& s, Small i, const Packet& packet, Small slot, Small address) const {
    if (!s.installed[slot]) {
      return {};
    }
    // Nothing is right at another address than the next store's.
    constexpr Small no_value = 2;
    const Content& next = packet.message.content;
    return {seal(s, i, slot, s.streams[counter_of(i)].received[count_of(slot)], address),
            {small(mistake == Mistake::peers_across_tenants ? 1 - i : tenant_of(i)), address,
             address == next.address ? next.value : no_value}};
  }

  void reset(const State& s, Small gpu, Moves<State>& out) const {
    if (s.was_reset) {
      return;
    }
    State next{.was_reset = true};
    for (Small i = 0; i < 2; ++i) {
      const Small sender = streams == Streams::two_directions ? i : 0;
      next.streams[i].renewals = mistake != Mistake::reset_renews_own_only || sender == gpu;
    }
    out.push_back({{"reset", {gpu}}, next});
  }

  void rotate(const State& s, Moves<State>& out) const {
    const auto uses_old_key = [](const Stream& stream) {
      return !stream.link.empty() && stream.link.begin()->slot == 0;
    };
    if (!s.installed[1]) {
      out.emplace_back(Step{"install-key"}, s).second.installed[1] = true;
    }
    if (s.sending_slot == 0) {
      if (s.installed[1] || mistake == Mistake::sender_rotates_first) {
        out.emplace_back(Step{"switch-key"}, s).second.sending_slot = 1;
      }
    } else if (mistake == Mistake::old_key_retired_early ||
               std::ranges::none_of(s.streams, uses_old_key)) {
      out.emplace_back(Step{"retire-key"}, s).second.installed[0] = false;
    }
  }
};

} // namespace

Verdict check(const Peers& peers, Property wanted) {
  return Search{PeerModel{peers}, wanted}.run();
}

} // namespace laegis::test::protocol
