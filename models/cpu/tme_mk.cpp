#include "models/base/xts.h"
#include "models/cpu/cpu_parameters.h"
#include "models/cpu/memory_encryption.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {
namespace {

const Model tme_mk = memory_encryption_seam.model("tme-mk");
const Param<Cycles> latency{tme_mk,
                            "cpu.memory_encryption.latency",
                            "40cycles",
                            {"0cycles", "100000cycles"},
                            "What the pipelined cipher adds to an access to a private page."};

constexpr Bytes line = 64_B;

class TmeMk : public MemoryEncryption {
public:
  TmeMk(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
      : MemoryEncryption(name, context),
        latency_(context.config[latency] / context.config[cpu_clock]), cleared_(memory_size) {}

private:
  // The memory controller passes only accesses that fit in the memory.
  Time transport(const Transaction& transaction, Time at) override {
    if (transaction.attributes.key_id == 0) {
      return memory.forward(transaction, at);
    }
    Time done = at;
    HostAddr address{transaction.address()};
    for (ByteSpan rest = transaction.data(); !rest.empty();) {
      const Bytes size = std::min(size_of(rest), page_size - address.offset_in(page_size));
      const ByteSpan part = rest.first(size.value);
      done = std::max(done, transaction.is_write() ? write(transaction, address, part, at)
                                                   : read(transaction, address, part, at));
      address += size;
      rest = rest.subspan(size.value);
    }
    return done + latency_;
  }

  Time read(const Transaction& cause, HostAddr address, ByteSpan into, Time at) {
    const HostAddr first = address.align_down(line);
    PageBuffer buffer;
    const ByteSpan lines = lines_round(address, into, buffer);
    const Time done = memory.access_for(cause, tlm::TLM_READ_COMMAND, first.value, lines, at);
    if (cleared_.of(address.value)) {
      std::ranges::fill(into, std::byte{});
    } else if (cause.attributes.content == Content::bytes) {
      if (lines.size() == into.size()) {
        cipher_of(cause).decrypt(first.value, lines, into);
      } else {
        cipher_of(cause).decrypt(first.value, lines, lines);
        std::ranges::copy(lines.subspan((address - first).value, into.size()), into.begin());
      }
    }
    return done;
  }

  Time write(const Transaction& cause, HostAddr address, ByteSpan from, Time at) {
    const Content content = cause.attributes.content;
    const bool whole_page = size_of(from) == page_size;
    PageBuffer buffer;
    const ByteSpan lines = lines_round(address, from, buffer);
    const HostAddr first = address.align_down(line);
    if (lines.size() != from.size()) {
      at = memory.access_for(cause, tlm::TLM_READ_COMMAND, first.value, lines, at);
    }
    // Most cleared pages are overwritten unread, so their zeros are enciphered only on demand.
    if (content == Content::elided || (content == Content::zeros && whole_page)) {
      cleared_.of(address.value) = content == Content::zeros;
      std::ranges::fill(lines.first(content == Content::zeros ? lines.size() : 0), std::byte{});
      return memory.access_for(cause, tlm::TLM_WRITE_COMMAND, first.value, lines, at);
    }

    cause.attributes.content = Content::bytes;
    if (std::exchange(cleared_.of(address.value), false) && !whole_page) {
      encipher_zeros(cause, address.align_down(page_size));
      std::ranges::fill(lines, std::byte{});
    } else if (lines.size() != from.size()) {
      cipher_of(cause).decrypt(first.value, lines, lines);
    }
    if (lines.size() != from.size()) {
      std::ranges::copy(from, lines.subspan((address - first).value).begin());
      from = lines;
    }
    cipher_of(cause).encrypt(first.value, from, lines);
    return memory.access_for(cause, tlm::TLM_WRITE_COMMAND, first.value, lines, at);
  }

  /// Clearing the page has paid for this write already.
  void encipher_zeros(const Transaction& cause, HostAddr page) {
    PageBuffer ciphertext;
    cipher_of(cause).encrypt(page.value, zero_page, ciphertext);
    const Transaction untimed{cause.payload, cause.attributes, true};
    memory.access_for(untimed, tlm::TLM_WRITE_COMMAND, page.value, ciphertext, global_time());
  }

  /// As much of `buffer` as the whole lines that `bytes` at `address` touch.
  static ByteSpan lines_round(HostAddr address, ByteView bytes, PageBuffer& buffer) {
    return ByteSpan{buffer}.first(round_up(address.offset_in(line) + size_of(bytes), line).value);
  }

  const Xts& cipher_of(const Transaction& transaction) {
    const std::uint16_t key_id = transaction.attributes.key_id;
    std::unique_ptr<Xts>& cipher = ciphers_[key_id];
    if (!cipher) {
      cipher = std::make_unique<Xts>(context().secret("tme-mk " + std::to_string(key_id)), line);
    }
    return *cipher;
  }

  Time latency_;
  PageStates<bool> cleared_;
  std::map<std::uint16_t, std::unique_ptr<Xts>> ciphers_;
};

const Registered registered = memory_encryption_seam.add<TmeMk>(
    tme_mk, "AES-XTS-128 on each 64-byte line, tweaked by its physical address.");

} // namespace
} // namespace laegis
