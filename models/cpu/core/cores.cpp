#include "models/cpu/core/cores.h"

#include "models/cpu/cpu_parameters.h"
#include "models/tlm/host_memory.h"

namespace laegis {
namespace {

const Param<Time> hypercall{every_model,
                            "cpu.hypercall",
                            "2us",
                            {"0ns", "10ms"},
                            "What a TD pays for each access to a device register."};
const Param<Rate> copy_rate{every_model,
                            "cpu.copy_rate",
                            "10GB/s",
                            {"1MB/s", "10TB/s"},
                            "The most that one core reads or writes."};

} // namespace

Cores::Cores(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
    : Component(name, context),
      interrupt_port("interrupt_port", std::bind_front(&Cores::receive_interrupt, this)),
      scheduler_(*this, context), frames_(0, memory_size, page_size),
      session_secret_(context.session_secret()),
      hypercall_(context.config[trust_domain] ? context.config[hypercall] : Time{}),
      copy_rate_(context.config[copy_rate]) {
  start_thread("interrupts", [this] { deliver_interrupts(); });
}

void Cores::spawn(std::string name, std::function<void()> body) {
  catch_up_to(now()); // the new thread starts at the kernel's time
  scheduler_.spawn(name, std::move(body));
}

void Cores::wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                       const std::function<bool()>& ready) {
  scheduler_.wait_until(queue, wait_mode, what, ready);
}

void Cores::wake(const WaitQueue& queue) {
  synchronize();
  scheduler_.wake(queue);
}

Time Cores::receive_interrupt(const Transaction& transaction, Time at) {
  std::uint32_t vector = 0;
  if (!transaction.is_write() || transaction.debug || transaction.size() != Bytes{sizeof vector}) {
    transaction.refuse("an interrupt is a 32-bit write", tlm::TLM_COMMAND_ERROR_RESPONSE);
    return at;
  }
  std::ranges::copy(transaction.data(), writable_bytes_of(vector).begin());
  const auto named = context().vector_names.find(vector);
  context().probes.interrupt(
      {at, vector, named != context().vector_names.end() ? named->second : ""});
  arriving_.notify(vectors_[vector], to_sc(at - global_time()));
  return at;
}

void Cores::deliver_interrupts() {
  for (;;) {
    wait(arriving_.get_event());
    while (Vector* vector = arriving_.get_next_transaction()) {
      ++vector->arrived;
      scheduler_.wake(vector->waiters);
    }
  }
}

Count Cores::interrupts(unsigned vector) {
  synchronize();
  return vectors_[vector].arrived;
}

void Cores::wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                               std::string_view what) {
  const Vector& line = vectors_[vector];
  wait_until(line.waiters, wait_mode, what, [&] { return line.arrived > seen; });
}

std::uint64_t Cores::read(const Register& reg) {
  work(hypercall_);
  std::uint64_t value = 0;
  const Time done =
      mmio.read(reg.offset, writable_bytes_of(value), now(), {Requester::trust_domain}).done;
  context().probes.register_access({done, reg, value, false});
  scheduler_.clock().advance_to(done);
  return value;
}

void Cores::write(const Register& reg, std::uint64_t value) {
  work(hypercall_);
  const Time at = now();
  context().probes.register_access({at, reg, value, true});
  const Time done = mmio.write(reg.offset, bytes_of(value), at, {Requester::trust_domain});
  scheduler_.clock().advance_to(scheduler_.is_untimed() ? at : done);
}

HostAddr Cores::allocate(Bytes size, Sharing sharing) {
  const std::optional<std::uint64_t> first = frames_.allocate(size);
  if (!first) {
    context().config.refuse(host_capacity.key(),
                            "is too small for this run, which needs its footprint and room for the "
                            "driver's rings, bounce buffers and staging pool");
  }
  Conversion conversion{HostAddr{*first}, size, sharing};
  busy_until(conversions.call(conversion, now()));
  return conversion.first;
}

void Cores::release(HostAddr address, Bytes size) { frames_.release(address.value, size); }

void Cores::read(HostAddr address, ByteSpan into) {
  if (read_memory(address, into).secret) {
    secrets_.remember(into);
  }
}

void Cores::write(HostAddr address, ByteView from) {
  busy_until(write_memory(address, from, Content::bytes, secrets_.contains(from)));
}

void Cores::copy(HostAddr to, HostAddr from, Bytes size) {
  PageBuffer buffer;
  for (Bytes done; done < size;) {
    const ByteSpan part =
        ByteSpan{buffer}.first(within_page(to + done, within_page(from + done, size - done)).value);
    const auto withheld = query_pages(from + done, size_of(part)).withheld;
    const Initiator::Reply source = read_memory(from + done, part, withheld.get());
    busy_until(write_memory(to + done, part, source.content, source.secret, withheld.get()));
    done += size_of(part);
  }
}

void Cores::zero_pages(HostAddr first, Count pages) {
  for (Count page = 0; page < pages; ++page) {
    busy_until(write_memory(first.page(page), zero_page, Content::zeros, false));
  }
}

bool Cores::encipher_as(HostAddr first, Count pages, VirtAddr address) {
  TweakRequest request{first, pages, address};
  busy_until(retweaks.call(request, now()));
  return request.granted;
}

void Cores::map_user(VirtAddr block, const UserMapping& mapping) {
  if (mapping.readable.any()) {
    user_pages_[block.value] = mapping;
  } else {
    user_pages_.erase(block.value);
  }
}

std::optional<HostAddr> Cores::translate(VirtAddr address,
                                         PageMask UserMapping::* permission) const {
  const auto found = user_pages_.find(address.align_down(block_size).value);
  if (found == user_pages_.end() || !(found->second.*permission).test(page_in_block(address))) {
    return std::nullopt;
  }
  return found->second.frames + address.offset_in(block_size);
}

bool Cores::load(VirtAddr address, ByteSpan into) {
  const Time start = now();
  return await(issue_load(address, into, start), start, size_of(into));
}

bool Cores::store(VirtAddr address, ByteView from, Content content) {
  const Time start = now();
  return await(issue_store(address, from, content, start), start, size_of(from));
}

bool Cores::await(std::optional<Time> done, Time start, Bytes size) {
  if (done) {
    busy_until(std::max(*done, start + size / copy_rate_));
  }
  return done.has_value();
}

std::optional<Time> Cores::start_load(VirtAddr address, ByteSpan into, Time at) {
  const Time before = global_time();
  const std::optional<Time> done = issue_load(address, into, at);
  warn_if_blocked_since(before);
  return done;
}

std::optional<Time> Cores::start_store(VirtAddr address, ByteView from, Content content, Time at) {
  const Time before = global_time();
  const std::optional<Time> done = issue_store(address, from, content, at);
  warn_if_blocked_since(before);
  return done;
}

void Cores::warn_if_blocked_since(Time before) const {
  if (global_time() != before) {
    context().warnings.add("the application takes too long: its accesses were meant to overlap, "
                           "but a core must wait for this cpu.memory.model to answer each");
  }
}

std::optional<Time> Cores::issue_load(VirtAddr address, ByteSpan into, Time at) {
  const std::optional<HostAddr> physical = translate(address, &UserMapping::readable);
  if (!physical) {
    return std::nullopt;
  }
  return memory
      .read(physical->value, into, std::max(at, now()),
            {.requester = Requester::trust_domain, .idealised = scheduler_.is_untimed()})
      .done;
}

std::optional<Time> Cores::issue_store(VirtAddr address, ByteView from, Content content, Time at) {
  const std::optional<HostAddr> physical = translate(address, &UserMapping::writable);
  if (!physical) {
    return std::nullopt;
  }
  const Time done = memory.write(physical->value, from, std::max(at, now()),
                                 {.requester = Requester::trust_domain,
                                  .content = content,
                                  .secret = true,
                                  .idealised = scheduler_.is_untimed()});
  // While a memory waits, the driver may protect the page and read it. The store then faults.
  return translate(address, &UserMapping::writable) ? std::optional{done} : std::nullopt;
}

Initiator::Reply Cores::read_memory(HostAddr address, ByteSpan into, const WithheldSeal* followed) {
  const Time start = now();
  const Initiator::Reply reply = memory.read(
      address.value, into, start, {.requester = Requester::trust_domain, .withheld = followed});
  busy_until(std::max(reply.done, start + size_of(into) / copy_rate_));
  return reply;
}

Time Cores::write_memory(HostAddr address, ByteView from, Content content, bool secret,
                         const WithheldSeal* withheld) {
  const Time start = now();
  const Time done = memory.write(address.value, from, start,
                                 {.requester = Requester::trust_domain,
                                  .content = content,
                                  .secret = secret,
                                  .idealised = scheduler_.is_untimed(),
                                  .withheld = withheld});
  return std::max(done, start + size_of(from) / copy_rate_);
}

PageQuery Cores::query_pages(HostAddr first, Bytes size) {
  PageQuery query{first, size};
  inquiries.call(query, {});
  return query;
}

void Cores::seal(const PageMessages& messages) {
  // One question is enough: a withheld message that goes to shared memory is released at once.
  const bool withheld =
      !messages.pages.empty() && query_pages(messages.pages.front().ciphertext, 1_B).is_private;
  run_cipher({CipherJob::Operation::seal, &messages, withheld});
}
void Cores::open(const PageMessages& messages) {
  run_cipher({CipherJob::Operation::open, &messages});
}
void Cores::seal(ControlMessage& message) { run_cipher({CipherJob::Operation::seal, &message}); }
void Cores::open(ControlMessage& message) { run_cipher({CipherJob::Operation::open, &message}); }

void Cores::run_cipher(CipherJob job) { busy_until(cipher.call(job, now())); }

void Cores::busy_until(Time done) { work(done - now()); }

} // namespace laegis
