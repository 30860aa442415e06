#include "models/cpu/encryption/counters/counter_memory.h"

#include "models/cpu/cpu_parameters.h"

#include <mutex>

namespace laegis::counters {
namespace {

ByteSpan place_of(HostAddr address, ByteView bytes, PageBuffer& buffer) {
  return ByteSpan{buffer}.subspan(address.offset_in(page_size).value, bytes.size());
}

} // namespace

CounterMemory::CounterMemory(const sc_core::sc_module_name& name, Context& context,
                             Bytes memory_size, const Parameters& parameters, Mode initial_mode)
    : MemoryEncryption(name, context), initial_mode_(initial_mode),
      minor_bits_(Format::named(context.config[parameters.format]).minor_bits),
      aes_latency_(context.config[parameters.aes_latency] / context.config[cpu_clock]),
      xor_latency_(context.config[parameters.xor_latency] / context.config[cpu_clock]),
      frames_(memory_size), cipher_(context, this->name(), minor_bits_),
      metadata_(memory, memory_size), counter_cache_(context, parameters, metadata_, memory_size),
      overflows_(context.stats.counter("cpu.memory_encryption.overflows")),
      rewritten_by_host_(context.stats.counter("cpu.memory_encryption.lines_by_host")),
      blocked_(context.stats.timer("cpu.memory_encryption.blocked_ns")) {}

Time CounterMemory::transport(const Transaction& transaction, Time at) {
  std::unique_lock alone{busy_, std::defer_lock};
  if (!transaction.debug) {
    alone.lock();
  }
  if (transaction.attributes.key_id == 0) {
    return pass_shared(transaction, at);
  }
  Time done = at;
  HostAddr address{transaction.address()};
  for (ByteSpan rest = transaction.data(); !rest.empty();) {
    const ByteSpan part = rest.first(within_page(address, size_of(rest)).value);
    FrameState& frame = frame_at(address);
    if (!std::exchange(frame.is_private, true)) {
      frame.mode = initial_mode_;
    }
    if (transaction.debug) {
      debug(transaction, address, part);
    } else {
      before_access(address.align_down(page_size), at);
      done = std::max(done, transaction.is_write() ? write(transaction, address, part, at)
                                                   : read(transaction, address, part, at));
    }
    address += size_of(part);
    rest = rest.subspan(part.size());
  }
  return done;
}

Time CounterMemory::pass_shared(const Transaction& transaction, Time at) {
  if (transaction.attributes.ciphertext) {
    transaction.refuse(
        "a device cannot share this memory's cipher, which needs the CPU's counters");
    return at;
  }
  // A re-encryption that went on would now garble shared data. The counters stay as they are.
  for (FrameState& frame : frames_.over(transaction.address(), transaction.size())) {
    if (transaction.is_write() && frame.is_private) {
      frame.is_private = false;
      frame.pending = 0;
    }
  }
  return memory.forward(transaction, at);
}

Time CounterMemory::read(const Transaction& cause, HostAddr address, ByteSpan into, Time at) {
  const LineRun run = LineRun::covering(address, size_of(into));
  PageBuffer buffer;
  const Initiator::Reply reply = load(run, buffer, cause.attributes, at);
  cause.attributes.content = reply.content;
  if (reply.content != Content::elided) {
    std::ranges::copy(place_of(address, into, buffer), into.begin());
  }
  on_access(run, false, at);
  return reply.done;
}

Time CounterMemory::write(const Transaction& cause, HostAddr address, ByteView from, Time at) {
  const LineRun run = LineRun::covering(address, size_of(from));
  PageBuffer buffer;
  if (from.size() != run.in(buffer).size()) {
    at = load(run, buffer, cause.attributes, at).done;
  }
  Attributes attributes = cause.attributes;
  if (attributes.content != Content::elided) {
    std::ranges::copy(from, place_of(address, from, buffer).begin());
    attributes.content = size_of(from) == page_size ? attributes.content : Content::bytes;
  }
  on_access(run, true, at);
  if (frame_at(run.page).overflows(run, minor_bits_)) {
    ++overflows_;
    reencrypt({run.page, run.mask()}, Mode::ctr, at);
  }
  return store(run, buffer, attributes, at);
}

// It moves no counter, so a write uses a pad again.
void CounterMemory::debug(const Transaction& cause, HostAddr address, ByteSpan data) {
  const LineRun run = LineRun::covering(address, size_of(data));
  FrameState& frame = frame_at(run.page);
  PageBuffer buffer{};
  const Content found = memory.read_untimed(run.address().value, run.in(buffer));
  cipher_.decipher(frame, run, buffer);
  if (!cause.is_write()) {
    cause.attributes.content = found;
    std::ranges::copy(place_of(address, data, buffer), data.begin());
  } else if (cause.attributes.content != Content::elided) {
    std::ranges::copy(data, place_of(address, data, buffer).begin());
    cipher_.encipher(frame, run, buffer);
    memory.write_untimed(run.address().value, run.in(buffer));
  }
}

// A pad is made while its line is on the way, once its counter is at hand. XTS must wait.
Initiator::Reply CounterMemory::load(const LineRun& run, PageBuffer& buffer,
                                     const Attributes& attributes, Time at) {
  const FrameState& frame = frame_at(run.page);
  blocked_ += unblocked(frame, at) - at;
  at = unblocked(frame, at);
  const Time known = look_up(run.page, false, at);
  const LineMask counted = run.mask() & frame.under_counters();
  const Time counters = counted != 0 ? counter_cache_.fetch(run, false, at) : at;

  Initiator::Reply reply = memory.read(run.address().value, run.in(buffer), at, attributes);
  if (reply.content != Content::elided) {
    cipher_.decipher(frame, run, buffer);
  }
  const Time padded = std::max(reply.done, std::max(known, counters) + aes_latency_) + xor_latency_;
  const Time untweaked = std::max(reply.done, known) + aes_latency_;
  reply.done = std::max(counted != 0 ? padded : at, counted != run.mask() ? untweaked : at);
  return reply;
}

// As TME-MK does, it books the memory at once and adds the cipher's delay.
Time CounterMemory::store(const LineRun& run, PageBuffer& buffer, const Attributes& attributes,
                          Time at) {
  const FrameState& frame = frame_at(run.page);
  at = unblocked(frame, at);
  Time ready = look_up(run.page, true, at) + aes_latency_;
  if (frame.mode == Mode::ctr) {
    ready = std::max(ready, counter_cache_.fetch(run, true, at) + aes_latency_) + xor_latency_;
  }
  return put(run, buffer, attributes, at) + (ready - at);
}

Time CounterMemory::put(const LineRun& run, PageBuffer& buffer, const Attributes& attributes,
                        Time at) {
  FrameState& frame = frame_at(run.page);
  frame.advance(run);
  cipher_.report_pads(frame, run, at);
  if (attributes.content == Content::zeros) {
    frame.blank = all_lines;
  } else if (attributes.content != Content::elided) {
    cipher_.encipher(frame, run, buffer);
  }
  return memory.write(run.address().value, run.in(buffer), at, attributes);
}

void CounterMemory::reencrypt(const ReencryptionJob& job, Mode to, Time at) {
  finish(job, at);
  frame_at(job.page).begin_reencryption(to);
  on_reencryption_start(job, at);
}

// The host asks for all the lines at once.
void CounterMemory::finish(const ReencryptionJob& job, Time at) {
  FrameState& frame = frame_at(job.page);
  const LineMask lines = frame.pending & ~job.overwritten;
  if (lines == 0) {
    return;
  }
  rewritten_by_host_ += static_cast<Count>(std::popcount(lines));
  frame.blocked_from = at;
  const Time start =
      std::max(frame.blocked_until, counter_cache_.fetch({job.page}, frame.mode == Mode::ctr, at));
  for_each_run(job.page, lines, [&](const LineRun& run) {
    frame.blocked_until = std::max(frame.blocked_until, rewrite(run, false, start));
  });
}

Time CounterMemory::rewrite(const LineRun& run, bool in_module, Time at) {
  Attributes attributes{
      .requester = Requester::trust_domain, .in_module = in_module, .key_id = td_key_id};
  PageBuffer buffer;
  const Initiator::Reply reply = memory.read(run.address().value, run.in(buffer), at, attributes);
  attributes.content = reply.content;
  if (reply.content != Content::elided) {
    cipher_.decipher(frame_at(run.page), run, buffer);
  }
  return put(run, buffer, attributes, reply.done + 2 * aes_latency_);
}

} // namespace laegis::counters
