#include "models/pcie/link.h"
#include "models/sim/aes_unit.h"

#include <algorithm>

namespace {

using namespace laegis;

const Model ide = link_seam.model("ide");
const WireParameters wire_parameters{ide};
const Param<Bytes> overhead{
    ide, "pcie.ide.overhead", "16B", {"0B", "256B"}, "The prefix and the MAC of each TLP."};
const Param<Time> cipher_latency{ide,
                                 "pcie.ide.latency",
                                 "40ns",
                                 {"0ns", "1ms"},
                                 "Depth of the cipher at each end. It keeps up with the wire."};
const Param<Count> flip_page{ide,
                             "pcie.ide.flip_page",
                             "0",
                             {"0", "1000000000"},
                             "An attacker flips a bit of the nth page on the wire; 0 is none."};

using Buffer = std::vector<std::byte>;

/// Sits on the wire, between the two ciphers.
class Attacker {
public:
  explicit Attacker(const Context& context) : victim_(context.config[flip_page]) {
    if (victim_ != 0 && !context.real_data()) {
      context.config.refuse(flip_page.key(), "needs real data");
    }
  }

  void see(DmaKind dma_kind, ByteSpan ciphertext) {
    if (dma_kind == DmaKind::page && !ciphertext.empty() && ++pages_ == victim_) {
      ciphertext.front() ^= std::byte{1};
    }
  }

private:
  Count victim_;
  Count pages_ = 0;
};

/// One end of a direction. It counts its own nonces, so none is sent and a replay cannot verify.
struct End {
  End(Context& context, Direction direction)
      : aes("pcie", context), key(context.session_secret(), {Purpose::link, direction}) {}

  Nonce next_nonce() { return key.nonce(++messages); }

  AesUnit aes;
  SessionKey key;
  Count messages = 0;
};

/// One direction: a cipher, the wire and a cipher. A transfer is one AES-GCM message here, where
/// hardware makes one of each TLP; the time is that of the TLPs.
class Stream {
public:
  struct Arrival {
    Buffer data;
    Time time;
  };

  Stream(Context& context, Direction direction, Attacker& attacker, const Probe<Span>& sending)
      : sender_(context, direction), receiver_(context, direction), attacker_(attacker),
        wire_(context, wire_parameters, "pcie." + std::string{name_of(direction)}, sending,
              context.config[overhead]),
        latency_(context.config[cipher_latency]) {}

  /// Carries the transaction's header, in clear but authenticated, and `data`.
  Arrival carry(const Transaction& transaction, ByteView data, Time at) {
    const std::array<std::uint64_t, 3> header{transaction.payload.get_command(),
                                              transaction.address(), transaction.size().value};
    const Content content = data.empty() ? Content::bytes : transaction.attributes.content;
    const auto envelope_of = [&](End& end) {
      return Envelope{.nonce = end.next_nonce(), .aad = bytes_of(header), .content = content};
    };

    Buffer ciphertext(data.size());
    const Tag tag = sender_.aes.seal(sender_.key, envelope_of(sender_), data, ciphertext, at);
    attacker_.see(transaction.attributes.cargo, ciphertext);
    const Time arrived = wire_.send(size_of(data), at + latency_);
    Buffer opened(data.size());
    receiver_.aes.open(receiver_.key, envelope_of(receiver_), ciphertext, tag, opened, arrived);
    return {std::move(opened), arrived + latency_};
  }

private:
  End sender_;
  End receiver_;
  Attacker& attacker_;
  Wire wire_;
  Time latency_;
};

class IdeLink : public Link {
public:
  IdeLink(const sc_core::sc_module_name& name, Context& context)
      : Link(name, context), attacker_(context), down_(context, Direction::h2d, attacker_, sending),
        up_(context, Direction::d2h, attacker_, sending) {}

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return exchange(transaction, at, down_, to_device, up_);
  }

  Time upstream(const Transaction& transaction, Time at) override {
    return exchange(transaction, at, up_, to_host, down_);
  }

  static Time exchange(const Transaction& transaction, Time at, Stream& out, Initiator& far_end,
                       Stream& back) {
    transaction.attributes.link_sealed = true;
    if (transaction.debug) {
      return far_end.forward(transaction, at);
    }
    if (transaction.is_write()) {
      auto [data, arrived] = out.carry(transaction, transaction.data(), at);
      return far_end.access_for(transaction, tlm::TLM_WRITE_COMMAND, transaction.address(), data,
                                arrived);
    }
    const Time served = far_end.forward(transaction, out.carry(transaction, {}, at).time);
    const ByteView answer = transaction.payload.is_response_ok() ? transaction.data() : ByteView{};
    const auto [data, arrived] = back.carry(transaction, answer, served);
    std::ranges::copy(data, transaction.data().begin());
    return arrived;
  }

  Attacker attacker_;
  Stream down_;
  Stream up_;
};

const Registered registered = link_seam.add<IdeLink>(
    ide, "PCI Express with Integrity and Data Encryption: AES-GCM in each port.");

} // namespace
