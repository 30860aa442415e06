#include "models/cpu/cipher/cipher.h"

#include "models/cpu/memory/withheld_ciphertext.h"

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
  const CipherJob::Operation operation = job.operation;
  Bytes total;
  for (const PageMessage& page : messages.pages) {
    if (page.size == 0_B || page.size > page_size) {
      device_error(name(), "a message has 1 to 4096 bytes", page.address.value);
    }
    total += page.size;
  }
  const Time duration = charge(messages.billing, total, messages.pages.size(), false, at);
  const Time pace = duration / std::max<Time::rep>(1, std::ssize(messages.pages));
  const bool is_free = messages.billing == CipherCostMode::free;
  Time stored = at;
  Time start = at;
  PageBuffer in_buffer;
  PageBuffer out_buffer;
  for (PageMessage& page : messages.pages) {
    const ByteSpan in = ByteSpan{in_buffer}.first(page.size.value);
    const ByteSpan out = ByteSpan{out_buffer}.first(page.size.value);
    const HostAddr from = operation == seal ? page.plaintext : page.ciphertext;
    const HostAddr to = operation == seal ? page.ciphertext : page.plaintext;
    const Content content = memory
                                .read(from.value, in, start,
                                      {.requester = Requester::trust_domain, .idealised = is_free})
                                .content;
    const Envelope envelope{
        page.nonce,       messages.bank_id ? bytes_of(page.address) : ByteView{},
        messages.channel, page.address,
        messages.bank_id, content,
        job.withheld};
    std::shared_ptr<WithheldMessage> withheld;
    if (operation == seal) {
      SessionKey& key = keys_[messages.key];
      page.trailer = aes_.seal(key, envelope, in, out, start);
      if (job.withheld) {
        withheld = std::make_shared<WithheldMessage>(
            WithheldSeal{key.id, key.material.mask, page.nonce, messages.channel, page.address});
      }
    } else {
      aes_.open(keys_[messages.key], envelope, in, page.trailer, out, start);
    }
    stored = memory.write(to.value, out, start,
                          {.requester = Requester::trust_domain,
                           .content = content,
                           .secret = operation == open,
                           .idealised = is_free,
                           .withheld = withheld.get()});
    start += pace;
  }
  return is_free ? at : std::max(at + duration, stored);
}

Time Cipher::run(const CipherJob& job, ControlMessage& message, Time at) {
  const Envelope envelope{message.nonce, message.aad, message.key.channel};
  if (job.operation == seal) {
    message.tag = aes_.seal(keys_[message.key], envelope, message.bytes, message.bytes, at);
  } else {
    ciphertext_.assign(message.bytes.begin(), message.bytes.end());
    aes_.open(keys_[message.key], envelope, ciphertext_, message.tag, message.bytes, at);
  }
  return at + charge(message.billing, size_of(message.bytes), 1, true, at);
}

Time Cipher::charge(CipherCostMode cost_mode, Bytes bytes, Count messages, bool is_control,
                    Time at) {
  if (cost_mode == CipherCostMode::free || messages == 0) {
    return {};
  }
  const Time duration = cost({bytes, cost_mode == CipherCostMode::per_message ? messages : 1,
                              is_control, cost_mode == CipherCostMode::user_space},
                             at);
  busy_ += duration;
  return duration;
}

} // namespace laegis
