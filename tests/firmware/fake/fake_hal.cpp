#include "tests/firmware/fake/fake_hal.h"

namespace laegis::test {
namespace {

constexpr Time register_access = 1us;
constexpr Time memory_access = 10ns;

Time cipher_time(CipherCostMode cost_mode, Count messages) {
  const Count calls = cost_mode == CipherCostMode::per_run ? 1 : messages;
  return cost_mode == CipherCostMode::free
             ? Time{}
             : times(FakeHal::cipher_call, calls) + times(FakeHal::cipher_page, messages);
}

Envelope envelope_of(const PageMessages& messages, const PageMessage& page) {
  return {page.nonce, messages.bank_id ? bytes_of(page.address) : ByteView{}, messages.channel,
          page.address, messages.bank_id};
}

} // namespace

FakeHal::FakeHal(FakeThreads& threads, FakeMemory<HostAddr>& memory, FakeGpu& gpu, Context& context)
    : threads_(threads), memory_(memory), gpu_(gpu), secret_(context.session_secret()),
      keys_(secret_), aes_("fake CPU", context) {}

void FakeHal::spawn(std::string name, std::function<void()> body) {
  threads_.spawn(std::move(name), std::move(body));
}

void FakeHal::wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                         const std::function<bool()>& ready) {
  synchronize();
  threads_.wait_until(queue, what, ready, wait_mode == WaitMode::sleep ? thread_switch : Time{});
}

void FakeHal::wake(const WaitQueue& queue) {
  synchronize();
  threads_.wake(queue);
}

Count FakeHal::interrupts(unsigned vector) {
  synchronize();
  return gpu_.interrupts(vector);
}

void FakeHal::wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                                 std::string_view what) {
  wait_until(gpu_.interrupted(vector), wait_mode, what,
             [&] { return gpu_.interrupts(vector) > seen; });
}

std::uint64_t FakeHal::read(const Register& reg) {
  work(register_access);
  return gpu_.read(reg);
}

void FakeHal::write(const Register& reg, std::uint64_t value) {
  work(register_access);
  gpu_.write(reg, value);
}

HostAddr FakeHal::allocate(Bytes size, Sharing sharing) {
  work(memory_access);
  if (sharing == Sharing::shared) {
    return {shared_frames_.allocate(size).value()};
  }
  private_bytes_ += size;
  return {private_frames_.allocate(size).value()};
}

void FakeHal::release(HostAddr address, Bytes size) {
  if (address >= shared_base) {
    shared_frames_.release(address.value, size);
  } else {
    private_frames_.release(address.value, size);
    private_bytes_ = private_bytes_ - size;
  }
}

void FakeHal::read(HostAddr address, ByteSpan into) {
  memory_.read(address, into);
  work(memory_access);
}

void FakeHal::write(HostAddr address, ByteView from) {
  memory_.write(address, from);
  work(memory_access);
}

void FakeHal::copy(HostAddr to, HostAddr from, Bytes size) {
  std::vector<std::byte> bytes(size.value);
  read(from, bytes);
  write(to, bytes);
}

void FakeHal::zero_pages(HostAddr first, Count pages) {
  for (Count page = 0; page < pages; ++page) {
    write(first.page(page), zero_page);
  }
}

std::optional<HostAddr> FakeHal::translate(VirtAddr address,
                                           PageMask UserMapping::* permission) const {
  const auto found = user_.find(address.align_down(block_size));
  if (found == user_.end() || !(found->second.*permission).test(page_in_block(address))) {
    return std::nullopt;
  }
  return found->second.frames + address.offset_in(block_size);
}

bool FakeHal::may_store(VirtAddr address) const {
  return translate(address, &UserMapping::writable).has_value();
}

bool FakeHal::load(VirtAddr address, ByteSpan into) {
  const std::optional<HostAddr> frame = translate(address, &UserMapping::readable);
  if (frame) {
    read(*frame, into);
  }
  return frame.has_value();
}

bool FakeHal::store(VirtAddr address, ByteView from, Content /*content*/) {
  const std::optional<HostAddr> frame = translate(address, &UserMapping::writable);
  if (frame) {
    write(*frame, from);
  }
  return frame.has_value();
}

// The plaintext is read as the call begins, so a write that slips in later is lost, and shows.
void FakeHal::seal(const PageMessages& messages) {
  const Time duration = cipher_time(messages.billing, messages.pages.size());
  const bool by_helper = threads_.current_name().starts_with("helper");
  std::vector<PageBuffer> ciphertext;
  for (PageMessage& page : messages.pages) {
    seals_.push_back({page.address, messages.key, page.nonce, by_helper, now(), now() + duration});
    page.trailer =
        aes_.seal(keys_[messages.key], envelope_of(messages, page),
                  memory_.get<PageBuffer>(page.plaintext), ciphertext.emplace_back(), now());
  }
  work(duration);
  for (std::size_t i = 0; i < ciphertext.size(); ++i) {
    memory_.write(messages.pages[i].ciphertext, ciphertext[i]);
  }
}

void FakeHal::open(const PageMessages& messages) {
  work(cipher_time(messages.billing, messages.pages.size()));
  for (const PageMessage& page : messages.pages) {
    PageBuffer plaintext;
    aes_.open(keys_[messages.key], envelope_of(messages, page),
              memory_.get<PageBuffer>(page.ciphertext), page.trailer, plaintext, now());
    memory_.write(page.plaintext, plaintext);
  }
}

void FakeHal::seal(ControlMessage& message) {
  message.tag = aes_.seal(keys_[message.key], {message.nonce, message.aad}, message.bytes,
                          message.bytes, now());
  work(cipher_time(message.billing, 1));
}

void FakeHal::open(ControlMessage& message) {
  const std::vector ciphertext(message.bytes.begin(), message.bytes.end());
  aes_.open(keys_[message.key], {message.nonce, message.aad}, ciphertext, message.tag,
            message.bytes, now());
  work(cipher_time(message.billing, 1));
}

} // namespace laegis::test
