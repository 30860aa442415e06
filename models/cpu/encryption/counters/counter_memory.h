#pragma once

#include "models/cpu/encryption/counters/counter_cache.h"
#include "models/cpu/encryption/counters/line_cipher.h"

namespace laegis::counters {

/// Private pages under counter mode or XTS. As it stands, every page is under counters, and the
/// host re-encrypts one at once when a minor overflows. A subclass may decide otherwise.
class CounterMemory : public MemoryEncryption {
public:
  CounterMemory(const sc_core::sc_module_name& name, Context& context, Bytes memory_size,
                const Parameters& parameters, Mode initial_mode = Mode::ctr);

  Bytes reserved() const final { return metadata_.reserved(); }

protected:
  /// Part or all of a re-encryption.
  struct ReencryptionJob {
    HostAddr page;
    LineMask overwritten = 0; // about to be overwritten, which re-encrypts them
  };

  /// Called before each access to a private page.
  virtual void before_access(HostAddr /*page*/, Time /*at*/) {}
  /// Called after a read, and before a write.
  virtual void on_access(const LineRun& /*run*/, bool /*write*/, Time /*at*/) {}
  /// Returns when the engine knows what each line of the page is under.
  virtual Time look_up(HostAddr /*page*/, bool /*write*/, Time at) { return at; }
  /// A re-encryption has begun. Whatever this leaves pending is done as it is written.
  virtual void on_reencryption_start(const ReencryptionJob& job, Time at) { finish(job, at); }

  /// The host leaves nothing pending but what is about to be overwritten.
  void finish(const ReencryptionJob& job, Time at);
  /// The one before it, if it is still under way, finishes first.
  void reencrypt(const ReencryptionJob& job, Mode to, Time at);
  /// Reads pending lines, and writes them under what is new.
  Time rewrite(const LineRun& run, bool in_module, Time at);
  Time store(const LineRun& run, PageBuffer& buffer, const Attributes& attributes, Time at);

  FrameState& frame_at(HostAddr page) const { return frames_.of(page.value); }
  Metadata& metadata() { return metadata_; }
  CounterCache& counter_cache() { return counter_cache_; }
  /// A memory may wait, and let another thread in.
  sc_core::sc_mutex& busy() { return busy_; }

private:
  Time transport(const Transaction& transaction, Time at) final;
  Time pass_shared(const Transaction& transaction, Time at);
  Time read(const Transaction& cause, HostAddr address, ByteSpan into, Time at);
  Time write(const Transaction& cause, HostAddr address, ByteView from, Time at);
  void debug(const Transaction& cause, HostAddr address, ByteSpan data);
  static Time unblocked(const FrameState& frame, Time at) {
    return at < frame.blocked_from ? at : std::max(at, frame.blocked_until);
  }
  Initiator::Reply load(const LineRun& run, PageBuffer& buffer, const Attributes& attributes,
                        Time at);
  /// Advances the lines, enciphers them and writes them. Zeros are a whole page.
  Time put(const LineRun& run, PageBuffer& buffer, const Attributes& attributes, Time at);

  Mode initial_mode_;
  unsigned minor_bits_;
  Time aes_latency_;
  Time xor_latency_;
  PageStates<FrameState> frames_;
  LineCipher cipher_;
  Metadata metadata_;
  CounterCache counter_cache_;
  sc_core::sc_mutex busy_{"busy"};
  Count& overflows_;
  Count& rewritten_by_host_;
  Time& blocked_;
};

} // namespace laegis::counters
