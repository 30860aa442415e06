#include "models/cpu/core/guest.h"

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

Guest::Guest(Cores& cores, Context& context, Place place)
    : cores_(cores), context_(context), scheduler_(cores.scheduler_),
      domain_(cores.domains_[place.tenant]), vectors_(cores.functions_[place.function].vectors),
      tenant_(static_cast<std::uint8_t>(place.tenant)),
      registers_((reg::function_size * place.function).value),
      thread_prefix_(std::move(place.thread_prefix)),
      discard_in_hbm_(std::move(place.discard_in_hbm)), session_secret_(context.session_secret()),
      keys_(session_secret_),
      hypercall_(context.config[trust_domain] ? context.config[hypercall] : Time{}),
      copy_rate_(context.config[copy_rate]) {
  cores.functions_[place.function].probes = &context.probes;
}

void Guest::install_secret(const Key& secret) {
  session_secret_ = secret;
  keys_ = Keyring{secret};
}

void Guest::spawn(std::string name, std::function<void()> body) {
  catch_up_to(now()); // the new thread starts at the kernel's time
  scheduler_.spawn(thread_prefix_ + name, std::move(body));
}

void Guest::wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                       const std::function<bool()>& ready) {
  scheduler_.wait_until(queue, wait_mode, what, ready);
}

void Guest::wake(const WaitQueue& queue) {
  synchronize();
  scheduler_.wake(queue);
}

Count Guest::interrupts(unsigned vector) {
  synchronize();
  return vectors_[vector].arrived;
}

void Guest::wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                               std::string_view what) {
  const Cores::Vector& line = vectors_[vector];
  wait_until(line.waiters, wait_mode, what, [&] { return line.arrived > seen; });
}

std::uint64_t Guest::read(const Register& reg) {
  work(hypercall_);
  std::uint64_t value = 0;
  const Time done =
      cores_.mmio
          .read(registers_ + reg.offset, writable_bytes_of(value), now(), {Requester::trust_domain})
          .done;
  context_.probes.register_access({done, reg, value, false});
  scheduler_.clock().advance_to(done);
  return value;
}

void Guest::write(const Register& reg, std::uint64_t value) {
  work(hypercall_);
  const Time at = now();
  context_.probes.register_access({at, reg, value, true});
  const Time done =
      cores_.mmio.write(registers_ + reg.offset, bytes_of(value), at, {Requester::trust_domain});
  scheduler_.clock().advance_to(scheduler_.is_untimed() ? at : done);
}

HostAddr Guest::allocate(Bytes size, Sharing sharing) {
  const std::optional<std::uint64_t> first = cores_.frames_.allocate(size);
  if (!first) {
    context_.config.refuse(host_capacity.key(),
                           "is too small for this run, which needs its footprint and room for the "
                           "driver's rings, bounce buffers and staging pool");
  }
  Conversion conversion{HostAddr{*first}, size, sharing, tenant_};
  busy_until(cores_.conversions.call(conversion, now()));
  for (const HostAddr page : conversion.inherited) {
    zero_pages(page, 1);
    ++context_.stats.counter("cpu.pages_scrubbed");
  }
  return conversion.first;
}

void Guest::release(HostAddr address, Bytes size) { cores_.frames_.release(address.value, size); }

void Guest::read(HostAddr address, ByteSpan into) {
  if (read_memory(address, into).secret) {
    domain_.secrets.remember(into);
  }
}

void Guest::write(HostAddr address, ByteView from) {
  busy_until(write_memory(address, from, Content::bytes, domain_.secrets.contains(from)));
}

void Guest::copy(HostAddr to, HostAddr from, Bytes size) {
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

void Guest::zero_pages(HostAddr first, Count pages) {
  for (Count page = 0; page < pages; ++page) {
    busy_until(write_memory(first.page(page), zero_page, Content::zeros, false));
  }
}

bool Guest::encipher_as(HostAddr first, Count pages, VirtAddr address) {
  TweakRequest request{first, pages, address};
  busy_until(cores_.retweaks.call(request, now()));
  return request.granted;
}

void Guest::discard(HostAddr first, Count pages) {
  cores_.memory.discard(first.value, page_size * pages);
}

void Guest::discard_on_gpu(GpuAddr first, Count pages) {
  if (discard_in_hbm_) {
    discard_in_hbm_(first, page_size * pages);
  }
}

void Guest::map_user(VirtAddr block, const UserMapping& mapping) {
  if (mapping.readable.any()) {
    domain_.user_pages[block.value] = mapping;
  } else {
    domain_.user_pages.erase(block.value);
  }
}

std::optional<HostAddr> Guest::translate(VirtAddr address,
                                         PageMask UserMapping::* permission) const {
  const auto found = domain_.user_pages.find(address.align_down(block_size).value);
  if (found == domain_.user_pages.end() ||
      !(found->second.*permission).test(page_in_block(address))) {
    return std::nullopt;
  }
  return found->second.frames + address.offset_in(block_size);
}

bool Guest::load(VirtAddr address, ByteSpan into) {
  const Time start = now();
  return await(issue_load(address, into, start), start, size_of(into));
}

bool Guest::store(VirtAddr address, ByteView from, Content content) {
  const Time start = now();
  return await(issue_store(address, from, content, start), start, size_of(from));
}

bool Guest::await(std::optional<Time> done, Time start, Bytes size) {
  if (done) {
    busy_until(std::max(*done, start + size / copy_rate_));
  }
  return done.has_value();
}

std::optional<Time> Guest::start_load(VirtAddr address, ByteSpan into, Time at) {
  const Time before = global_time();
  const std::optional<Time> done = issue_load(address, into, at);
  warn_if_blocked_since(before);
  return done;
}

std::optional<Time> Guest::start_store(VirtAddr address, ByteView from, Content content, Time at) {
  const Time before = global_time();
  const std::optional<Time> done = issue_store(address, from, content, at);
  warn_if_blocked_since(before);
  return done;
}

void Guest::warn_if_blocked_since(Time before) const {
  if (global_time() != before) {
    context_.warnings.add("the application takes too long: its accesses were meant to overlap, "
                          "but a core must wait for this cpu.memory.model to answer each");
  }
}

std::optional<Time> Guest::issue_load(VirtAddr address, ByteSpan into, Time at) {
  const std::optional<HostAddr> physical = translate(address, &UserMapping::readable);
  if (!physical) {
    return std::nullopt;
  }
  return cores_.memory
      .read(physical->value, into, std::max(at, now()),
            {.requester = Requester::trust_domain,
             .idealised = scheduler_.is_untimed(),
             .tenant = tenant_})
      .done;
}

std::optional<Time> Guest::issue_store(VirtAddr address, ByteView from, Content content, Time at) {
  const std::optional<HostAddr> physical = translate(address, &UserMapping::writable);
  if (!physical) {
    return std::nullopt;
  }
  const Time done = cores_.memory.write(physical->value, from, std::max(at, now()),
                                        {.requester = Requester::trust_domain,
                                         .content = content,
                                         .secret = true,
                                         .idealised = scheduler_.is_untimed(),
                                         .tenant = tenant_});
  // While a memory waits, the driver may protect the page and read it. The store then faults.
  return translate(address, &UserMapping::writable) ? std::optional{done} : std::nullopt;
}

Initiator::Reply Guest::read_memory(HostAddr address, ByteSpan into, const WithheldSeal* followed) {
  const Time start = now();
  const Initiator::Reply reply = cores_.memory.read(
      address.value, into, start,
      {.requester = Requester::trust_domain, .withheld = followed, .tenant = tenant_});
  busy_until(std::max(reply.done, start + size_of(into) / copy_rate_));
  return reply;
}

Time Guest::write_memory(HostAddr address, ByteView from, Content content, bool secret,
                         const WithheldSeal* withheld) {
  const Time start = now();
  const Time done = cores_.memory.write(address.value, from, start,
                                        {.requester = Requester::trust_domain,
                                         .content = content,
                                         .secret = secret,
                                         .idealised = scheduler_.is_untimed(),
                                         .withheld = withheld,
                                         .tenant = tenant_});
  return std::max(done, start + size_of(from) / copy_rate_);
}

PageQuery Guest::query_pages(HostAddr first, Bytes size) {
  PageQuery query{first, size};
  cores_.inquiries.call(query, {});
  return query;
}

void Guest::seal(const PageMessages& messages) {
  // One question is enough: a withheld message that goes to shared memory is released at once.
  const bool withheld =
      !messages.pages.empty() && query_pages(messages.pages.front().ciphertext, 1_B).is_private;
  run_cipher({CipherJob::Operation::seal, &messages, withheld});
}
void Guest::open(const PageMessages& messages) {
  run_cipher({CipherJob::Operation::open, &messages});
}
void Guest::seal(ControlMessage& message) { run_cipher({CipherJob::Operation::seal, &message}); }
void Guest::open(ControlMessage& message) { run_cipher({CipherJob::Operation::open, &message}); }

void Guest::run_cipher(CipherJob job) {
  job.keys = &keys_;
  job.tenant = tenant_;
  busy_until(cores_.cipher.call(job, now()));
}

void Guest::busy_until(Time done) { work(done - now()); }

} // namespace laegis
