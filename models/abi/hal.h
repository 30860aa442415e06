#pragma once

#include "models/abi/content.h"
#include "models/abi/iv_entry.h"
#include "models/abi/keys.h"
#include "models/abi/registers.h"
#include "models/base/util/call_site.h"
#include "models/base/util/page_mask.h"

#include <functional>
#include <optional>

namespace laegis {

enum class Sharing : std::uint8_t { td_private, shared };

/// A thread that sleeps pays a thread switch when it wakes; one that spins does not.
enum class WaitMode : std::uint8_t { sleep, spin };
using Waiting = WaitMode; // its name in 0.1

/// How often a run of messages pays the cipher's per-call cost, or that it pays nothing at all.
/// A library in user space takes a run in one call, and is faster than the kernel's.
enum class CipherCostMode : std::uint8_t { per_message, per_run, user_space, free };
using Billing = CipherCostMode; // its name in 0.1

/// Threads wait on one of these; only its identity matters.
struct WaitQueue {};

struct PageMessage {
  HostAddr plaintext;
  HostAddr ciphertext;
  VirtAddr address;
  Nonce nonce;
  Tag trailer{};          // set by sealing, checked by opening
  Bytes size = page_size; // at most a block
};

/// Pages under one key. With a bank ID, each has its address as AAD and an IV Bank trailer.
struct PageMessages {
  KeyId key;
  unsigned channel;
  std::optional<BlockId> bank_id;
  CipherCostMode billing;
  std::span<PageMessage> pages;
  bool uncached = false; // the plaintext's memory is not in the CPU's caches
};

/// A push, a semaphore or a fault entry, enciphered in place in the driver's own memory.
struct ControlMessage {
  KeyId key;
  Nonce nonce;
  ByteView aad;
  ByteSpan bytes;
  CipherCostMode billing;
  Tag tag{}; // set by sealing, checked by opening
};

/// What the application may do with the pages of one VA block.
struct UserMapping {
  HostAddr frames;
  PageMask readable;
  PageMask writable;
};

// Hal hides these two behind namesakes that know their callers. A virtual function cannot gain a
// parameter without breaking its overriders.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverloaded-virtual"

class HostPages {
public:
  virtual ~HostPages() = default;
  virtual HostAddr allocate(Bytes size, Sharing sharing) = 0;
  virtual void release(HostAddr address, Bytes size) = 0;
};

/// All that firmware knows of the machine. Calls take simulated time on the caller's core.
/// Threads change only inside calls, so code between two calls is atomic.
class Hal : public HostPages {
public:
  /// The calling thread's clock, which may be ahead of the others'. Never changes threads.
  virtual Time now() const = 0;
  virtual void work(Time duration) = 0;
  /// Passes time without using the core.
  virtual void sleep(Time duration) = 0;
  /// Lets the other threads catch up. Call it before touching what they share.
  virtual void synchronize() = 0;

  virtual void spawn(std::string name, std::function<void()> body) = 0;
  /// Returns, synchronised, with `ready` true. A stalled run reports `what`.
  virtual void wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                          const std::function<bool()>& ready) = 0;
  virtual void wake(const WaitQueue& queue) = 0;

  /// How many interrupts have arrived on a vector. Synchronises.
  virtual Count interrupts(unsigned vector) = 0;
  /// Waits until there are more than `seen`.
  virtual void wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                                  std::string_view what) = 0;

  virtual std::uint64_t read(const Register& reg) = 0;
  virtual void write(const Register& reg, std::uint64_t value) = 0;

  /// Whole pages, with undefined contents. Devices reach only shared ones.
  HostAddr allocate(Bytes size, Sharing sharing, CallSite site = CallSite::current()) {
    called_from(site);
    return static_cast<HostPages&>(*this).allocate(size, sharing);
  }
  /// Takes back one whole allocation. Never changes threads, so a destructor may call it.
  void release(HostAddr address, Bytes size, CallSite site = CallSite::current()) {
    called_from(site);
    static_cast<HostPages&>(*this).release(address, size);
  }
  virtual void read(HostAddr address, ByteSpan into) = 0;
  virtual void write(HostAddr address, ByteView from) = 0;
  virtual void copy(HostAddr to, HostAddr from, Bytes size) = 0;
  virtual void zero_pages(HostAddr first, Count pages) = 0;
  /// Has fresh private pages enciphered as if they lay at `address`. False if the CPU cannot.
  virtual bool encipher_as(HostAddr /*first*/, Count /*pages*/, VirtAddr /*address*/) {
    return false;
  }
  /// Nobody will read these private pages before they are written whole. It takes no time, and only
  /// spares the simulator the memory that holds them.
  virtual void discard(HostAddr /*first*/, Count /*pages*/) {}
  /// The same for pages of HBM.
  virtual void discard_on_gpu(GpuAddr /*first*/, Count /*pages*/) {}

  /// Replaces the CPU's page protection for a VA block. Never changes threads.
  virtual void map_user(VirtAddr block, const UserMapping& mapping) = 0;
  /// The application's loads and stores, within one page. False means a page fault.
  virtual bool load(VirtAddr address, ByteSpan into) = 0;
  virtual bool store(VirtAddr address, ByteView from, Content content) = 0;
  /// The same for a thread that does not wait. The access starts at `at`, or now if that is later.
  /// They return when it ends, or nothing for a page fault.
  virtual std::optional<Time> start_load(VirtAddr address, ByteSpan into, Time at) = 0;
  virtual std::optional<Time> start_store(VirtAddr address, ByteView from, Content content,
                                          Time at) = 0;

  /// The calling thread's next work takes this much less in all. At `Time::max()` it takes no time,
  /// nor do its memory accesses. Returns what was left of the waiver that this one replaces.
  virtual Time waive(Time /*duration*/) { return {}; }

  virtual const Key& session_secret() const = 0;
  /// A cipher call is not preempted. A message that does not verify ends the run.
  virtual void seal(const PageMessages& messages) = 0;
  virtual void open(const PageMessages& messages) = 0;
  virtual void seal(ControlMessage& message) = 0;
  virtual void open(ControlMessage& message) = 0;

private:
  virtual void called_from(CallSite /*site*/) {}
};

#pragma GCC diagnostic pop

} // namespace laegis
