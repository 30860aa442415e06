#pragma once

#include "models/cpu/core/cores.h"

namespace laegis {

/// The HAL of one tenant's threads for one of its GPUs: the tenant's memory, and that GPU's
/// registers, interrupts and keys.
class Guest : public Hal {
public:
  struct Place {
    unsigned tenant = 0;
    unsigned function = 0; // on the PCI bus
    std::string thread_prefix{};
    std::function<void(GpuAddr, Bytes)>
        discard_in_hbm{}; // no hardware does it, so it has no socket
  };

  /// `context` is the GPU's scope.
  Guest(Cores& cores, Context& context, Place place);

  /// In place of the one that it was given.
  void install_secret(const Key& secret);

  Time now() const override { return scheduler_.now(); }
  void work(Time duration) override { scheduler_.work(duration); }
  void sleep(Time duration) override { scheduler_.clock().advance_to(now() + duration); }
  void synchronize() override { scheduler_.clock().synchronize(); }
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
  bool encipher_as(HostAddr first, Count pages, VirtAddr address) override;
  void discard(HostAddr first, Count pages) override;
  void discard_on_gpu(GpuAddr first, Count pages) override;

  void map_user(VirtAddr block, const UserMapping& mapping) override;
  bool load(VirtAddr address, ByteSpan into) override;
  bool store(VirtAddr address, ByteView from, Content content) override;
  std::optional<Time> start_load(VirtAddr address, ByteSpan into, Time at) override;
  std::optional<Time> start_store(VirtAddr address, ByteView from, Content content,
                                  Time at) override;

  Time waive(Time duration) override { return scheduler_.waive(duration); }

  const Key& session_secret() const override { return session_secret_; }
  void seal(const PageMessages& messages) override;
  void open(const PageMessages& messages) override;
  void seal(ControlMessage& message) override;
  void open(ControlMessage& message) override;

private:
  std::optional<HostAddr> translate(VirtAddr address, PageMask UserMapping::* permission) const;
  std::optional<Time> issue_load(VirtAddr address, ByteSpan into, Time at);
  std::optional<Time> issue_store(VirtAddr address, ByteView from, Content content, Time at);
  void warn_if_blocked_since(Time before) const;
  bool await(std::optional<Time> done, Time start, Bytes size);
  Initiator::Reply read_memory(HostAddr address, ByteSpan into,
                               const WithheldSeal* followed = nullptr);
  [[nodiscard]] Time write_memory(HostAddr address, ByteView from, Content content, bool secret,
                                  const WithheldSeal* withheld = nullptr);
  PageQuery query_pages(HostAddr first, Bytes size);
  void run_cipher(CipherJob job);
  void busy_until(Time done);

  Cores& cores_;
  Context& context_;
  Scheduler& scheduler_;
  Cores::TrustDomain& domain_;
  std::map<unsigned, Cores::Vector>& vectors_;
  std::uint8_t tenant_;
  std::uint64_t registers_;
  std::string thread_prefix_;
  std::function<void(GpuAddr, Bytes)> discard_in_hbm_;
  Key session_secret_;
  Keyring keys_;
  Time hypercall_;
  Rate copy_rate_;
};

} // namespace laegis
