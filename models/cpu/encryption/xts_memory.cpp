#include "models/cpu/encryption/xts_memory.h"

#include "models/cpu/cpu_parameters.h"

namespace laegis {
namespace {

/// As much of `buffer` as the whole lines that `bytes` at `address` touch.
ByteSpan lines_covering(HostAddr address, ByteView bytes, PageBuffer& buffer) {
  return ByteSpan{buffer}.first(
      round_up(address.offset_in(line_size) + size_of(bytes), line_size).value);
}

} // namespace

XtsLatency::XtsLatency(Model owner)
    : Param(owner, "cpu.memory_encryption.latency", "40cycles", {"0cycles", "100000cycles"},
            "What the pipelined cipher adds to an access to a private page.") {}

XtsMemory::XtsMemory(const sc_core::sc_module_name& name, Context& context, Bytes memory_size,
                     const XtsLatency& latency)
    : MemoryEncryption(name, context),
      latency_(context.config[latency] / context.config[cpu_clock]), cleared_(memory_size) {
  memory.pass_discards_of(in);
  in.take_bursts();
}

// The memory controller passes only accesses that fit in the memory.
Time XtsMemory::transport(const Transaction& transaction, Time at) {
  if (transaction.attributes.key_id == 0) {
    if (transaction.attributes.ciphertext) {
      encipher_cleared_pages(transaction);
    }
    return memory.forward(transaction, at);
  }
  HostAddr address{transaction.address()};
  if (address.offset_in(page_size) == 0_B && transaction.size() == page_size &&
      (!transaction.is_write() || transaction.attributes.content == Content::elided)) {
    return pass_page(transaction, at) + latency_;
  }
  Time done = at;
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

// What `read` and `write` come to where no buffer is needed.
Time XtsMemory::pass_page(const Transaction& transaction, Time at) {
  const HostAddr page{transaction.address()};
  if (transaction.is_write()) {
    cleared_.of(page.value) = false;
  }
  const Time done = memory.forward(transaction, at);
  transaction.payload.set_dmi_allowed(false);
  if (transaction.is_write()) {
    return done;
  }
  if (cleared_.of(page.value)) {
    std::ranges::fill(transaction.data(), std::byte{});
  } else if (transaction.attributes.content == Content::bytes) {
    cipher_of(transaction.attributes.key_id)
        .decrypt(tweak_of(page), transaction.data(), transaction.data());
  }
  return done;
}

Time XtsMemory::read(const Transaction& cause, HostAddr address, ByteSpan into, Time at) {
  const HostAddr first = address.align_down(line_size);
  const std::uint64_t tweak = tweak_of(first);
  const Xts& cipher = cipher_of(cause.attributes.key_id);
  PageBuffer buffer;
  const ByteSpan lines = lines_covering(address, into, buffer);
  const Time done = memory.access_for(cause, tlm::TLM_READ_COMMAND, first.value, lines, at);
  if (cleared_.of(address.value)) {
    std::ranges::fill(into, std::byte{});
  } else if (cause.attributes.content == Content::bytes) {
    if (lines.size() == into.size()) {
      cipher.decrypt(tweak, lines, into);
    } else {
      cipher.decrypt(tweak, lines, lines);
      std::ranges::copy(lines.subspan((address - first).value, into.size()), into.begin());
    }
  }
  return done;
}

Time XtsMemory::write(const Transaction& cause, HostAddr address, ByteSpan from, Time at) {
  const Content content = cause.attributes.content;
  const bool whole_page = size_of(from) == page_size;
  PageBuffer buffer;
  const ByteSpan lines = lines_covering(address, from, buffer);
  const HostAddr first = address.align_down(line_size);
  const std::uint64_t tweak = tweak_of(first);
  const Xts& cipher = cipher_of(cause.attributes.key_id);
  if (lines.size() != from.size()) {
    at = memory.access_for(cause, tlm::TLM_READ_COMMAND, first.value, lines, at);
  }
  // Most cleared pages are overwritten unread, so their zeros are enciphered only on demand.
  if (content == Content::elided || (content == Content::zeros && whole_page)) {
    cleared_.of(address.value) = content == Content::zeros;
    return memory.access_for(cause, tlm::TLM_WRITE_COMMAND, first.value,
                             content == Content::zeros ? ByteSpan{zeros_} : lines, at);
  }

  cause.attributes.content = Content::bytes;
  if (std::exchange(cleared_.of(address.value), false) && !whole_page) {
    encipher_zeros(cipher, address.align_down(page_size));
    std::ranges::fill(lines, std::byte{});
  } else if (lines.size() != from.size()) {
    cipher.decrypt(tweak, lines, lines);
  }
  if (lines.size() != from.size()) {
    std::ranges::copy(from, lines.subspan((address - first).value).begin());
    from = lines;
  }
  cipher.encrypt(tweak, from, lines);
  return memory.access_for(cause, tlm::TLM_WRITE_COMMAND, first.value, lines, at);
}

void XtsMemory::encipher_cleared_pages(const Transaction& cause) {
  const HostAddr first{cause.address()};
  for (HostAddr page = first.align_down(page_size); page < first + cause.size();
       page += page_size) {
    const bool replaced =
        cause.is_write() && (cause.attributes.content == Content::elided ||
                             (first <= page && page + page_size <= first + cause.size()));
    if (std::exchange(cleared_.of(page.value), false) && !replaced) {
      encipher_zeros(cipher_of(td_key_id), page);
    }
  }
}

// Clearing the page has paid for this write already.
void XtsMemory::encipher_zeros(const Xts& cipher, HostAddr page) {
  PageBuffer ciphertext;
  cipher.encrypt(tweak_of(page), zero_page, ciphertext);
  memory.write_untimed(page.value, ciphertext);
}

const Xts& XtsMemory::cipher_of(std::uint16_t key_id) {
  std::unique_ptr<Xts>& cipher = ciphers_[key_id];
  if (!cipher) {
    cipher = std::make_unique<Xts>(context().memory_key(key_id), line_size);
  }
  return *cipher;
}

} // namespace laegis
