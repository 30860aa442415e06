#pragma once

#include "models/base/util/range_allocator.h"
#include "tests/firmware/fake/fake_gpu.h"

namespace laegis::test {

/// A page that the CPU has sealed or is sealing. The times are those of the whole cipher call.
struct Seal {
  VirtAddr address;
  KeyId key;
  Nonce nonce;
  bool by_helper;
  Time start;
  Time end;
};

/// A machine with a core for every thread and round costs. Any call that may change threads does.
class FakeHal final : public Hal {
public:
  static constexpr Time thread_switch = 2us;
  static constexpr Time cipher_call = 1us;
  static constexpr Time cipher_page = 2us;

  FakeHal(FakeThreads& threads, FakeMemory<HostAddr>& memory, FakeGpu& gpu, Context& context);

  const std::vector<Seal>& seals() const { return seals_; }
  bool may_store(VirtAddr address) const;
  Bytes private_bytes() const { return private_bytes_; }

  Time now() const override { return threads_.now(); }
  void work(Time duration) override { threads_.sleep(duration); }
  void sleep(Time duration) override { threads_.sleep(duration); }
  void synchronize() override { threads_.sleep({}); }

  void spawn(std::string name, std::function<void()> body) override;
  void wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                  const std::function<bool()>& ready) override;
  void wake(const WaitQueue& queue) override;
  Count interrupts(unsigned vector) override;
  void wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                          std::string_view what) override;

  std::uint64_t read(const Register& reg) override;
  void write(const Register& reg, std::uint64_t value) override;

  HostAddr allocate(Bytes size, Sharing sharing) override;
  void release(HostAddr address, Bytes size) override;
  void read(HostAddr address, ByteSpan into) override;
  void write(HostAddr address, ByteView from) override;
  void copy(HostAddr to, HostAddr from, Bytes size) override;
  void zero_pages(HostAddr first, Count pages) override;

  void map_user(VirtAddr block, const UserMapping& mapping) override { user_[block] = mapping; }
  bool load(VirtAddr address, ByteSpan into) override;
  bool store(VirtAddr address, ByteView from, Content content) override;
  std::optional<Time> start_load(VirtAddr address, ByteSpan into, Time at) override {
    return load(address, into) ? std::optional{at} : std::nullopt;
  }
  std::optional<Time> start_store(VirtAddr address, ByteView from, Content content,
                                  Time at) override {
    return store(address, from, content) ? std::optional{at} : std::nullopt;
  }

  const Key& session_secret() const override { return secret_; }
  void seal(const PageMessages& messages) override;
  void open(const PageMessages& messages) override;
  void seal(ControlMessage& message) override;
  void open(ControlMessage& message) override;

private:
  std::optional<HostAddr> translate(VirtAddr address, PageMask UserMapping::* permission) const;

  FakeThreads& threads_;
  FakeMemory<HostAddr>& memory_;
  FakeGpu& gpu_;
  Key secret_;
  Keyring keys_;
  AesUnit aes_;
  RangeAllocator private_frames_{0, 64_GiB, page_size};
  RangeAllocator shared_frames_{shared_base.value, 64_GiB, page_size};
  Bytes private_bytes_;
  std::map<VirtAddr, UserMapping> user_;
  std::vector<Seal> seals_;
};

} // namespace laegis::test
