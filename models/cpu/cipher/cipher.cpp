#include "models/cpu/cipher/cipher.h"

#include "models/cpu/memory/withheld_ciphertext.h"
#include "models/tlm/at/overlap.h"

namespace laegis {

using enum CipherJob::Operation;

Cipher::Cipher(const sc_core::sc_module_name& name, Context& context)
    : Component(name, context),
      jobs("jobs", [this](const CipherJob& job, Time at) { return run(job, at); }),
      keys_(context.session_secret()), aes_(this->name(), context),
      busy_(context.stats.timer("cpu.cipher.busy_ns")) {}

Time Cipher::run(const CipherJob& job, Time at) {
  return std::visit([&](auto* messages) { return run(job, *messages, at); }, job.messages);
}

Time Cipher::run(const CipherJob& job, const PageMessages& messages, Time at) {
  Bytes total;
  Bytes largest;
  Count pages = 0;
  for (const PageMessage& message : messages.pages) {
    if (message.size == 0_B || message.size > block_size) {
      device_error(name(), "a message has 1 byte to 2 MiB", message.address.value);
    }
    total += message.size;
    largest = std::max(largest, message.size);
    pages += divide_up(message.size, page_size);
  }
  const Time duration = charge(messages.billing,
                               {.bytes = total,
                                .calls = messages.pages.size(),
                                .is_control = false,
                                .in_user_space = messages.billing == CipherCostMode::user_space,
                                .reads_uncached = messages.uncached && job.operation == seal,
                                .writes_uncached = messages.uncached && job.operation == open},
                               at);
  const Time pace = duration / static_cast<Time::rep>(std::max<Count>(1, pages));

  // Each call has its own, since a memory that waits lets other threads in.
  const auto buffers = std::make_unique_for_overwrite<std::byte[]>(2 * largest.value);
  Overlap overlap;
  Time stored = at;
  Time start = at;
  for (PageMessage& message : messages.pages) {
    stored = process(job, messages, message, {buffers.get(), 2 * message.size.value}, start, pace);
    start += times(pace, divide_up(message.size, page_size));
  }
  return messages.billing == CipherCostMode::free
             ? at
             : std::max(at + duration, stored + overlap.finish());
}

Time Cipher::process(const CipherJob& job, const PageMessages& messages, PageMessage& message,
                     ByteSpan buffers, Time at, Time pace) {
  const bool is_seal = job.operation == seal;
  const ByteSpan in = buffers.first(message.size.value);
  const ByteSpan out = buffers.last(message.size.value);
  const Count pages = divide_up(message.size, page_size);
  const auto page_of = [&](ByteSpan buffer, Count page) {
    const Bytes offset = page_size * page;
    return buffer.subspan(offset.value, std::min(page_size, message.size - offset).value);
  };
  Attributes attributes{.requester = Requester::trust_domain,
                        .idealised = messages.billing == CipherCostMode::free,
                        .tenant = job.tenant};

  const HostAddr from = is_seal ? message.plaintext : message.ciphertext;
  Content content{};
  for (Count page = 0; page < pages; ++page) {
    const Content found =
        memory.read(from.page(page).value, page_of(in, page), at + times(pace, page), attributes)
            .content;
    content = page == 0 ? found : merged(content, found);
  }

  const Envelope envelope{
      message.nonce,    messages.bank_id ? bytes_of(message.address) : ByteView{},
      messages.channel, message.address,
      messages.bank_id, content,
      job.withheld};
  SessionKey& key = key_for(job, messages.key);
  std::shared_ptr<WithheldMessage> withheld;
  if (is_seal) {
    message.trailer = aes_.seal(key, envelope, in, out, at);
    if (job.withheld) {
      withheld = std::make_shared<WithheldMessage>(WithheldSeal{
          key.id, key.material.mask, message.nonce, messages.channel, message.address, key.prints});
    }
  } else {
    aes_.open(key, envelope, in, message.trailer, out, at);
  }

  const HostAddr to = is_seal ? message.ciphertext : message.plaintext;
  attributes.content = content;
  attributes.secret = !is_seal;
  attributes.withheld = withheld.get();
  Time stored = at;
  for (Count page = 0; page < pages; ++page) {
    stored =
        memory.write(to.page(page).value, page_of(out, page), at + times(pace, page), attributes);
  }
  return stored;
}

Time Cipher::run(const CipherJob& job, ControlMessage& message, Time at) {
  const Envelope envelope{message.nonce, message.aad, message.key.channel};
  if (job.operation == seal) {
    message.tag = aes_.seal(key_for(job, message.key), envelope, message.bytes, message.bytes, at);
  } else {
    ciphertext_.assign(message.bytes.begin(), message.bytes.end());
    aes_.open(key_for(job, message.key), envelope, ciphertext_, message.tag, message.bytes, at);
  }
  return at +
         charge(message.billing,
                {size_of(message.bytes), 1, true, message.billing == CipherCostMode::user_space},
                at);
}

Time Cipher::charge(CipherCostMode cost_mode, Work work, Time at) {
  if (cost_mode == CipherCostMode::free || work.calls == 0) {
    return {};
  }
  work.calls = cost_mode == CipherCostMode::per_message ? work.calls : 1;
  const Time duration = cost(work, at);
  busy_ += duration;
  return duration;
}

} // namespace laegis
