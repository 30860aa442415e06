#pragma once

#include "firmware/uvm/copy/buffer_ring.h"
#include "firmware/uvm/copy/cached_buffers.h"
#include "firmware/uvm/transfer/channel_counters.h"

namespace laegis::uvm {

/// Seals and opens each chunk on the calling thread, in user space, under its channel's counter.
class BounceCopier : public Copier {
public:
  explicit BounceCopier(const Parts& parts, CipherCostMode cost_mode = CipherCostMode::user_space);

  /// A download must be deciphered by its caller, so only an upload can return early.
  bool is_asynchronous(const CopyJob& job) const override {
    return job.direction == Direction::h2d;
  }
  Fence copy(const CopyJob& job) override;

protected:
  /// Puts the ciphertext of one chunk of an upload in its bounce buffer, and sets the trailers.
  virtual void seal(const PageMessages& messages);

  Machine machine() const { return machine_; }
  Channels& channels() const { return channels_; }
  CachedBuffers& cached_buffers() { return cached_; }
  ChannelCounters::Counter& upload_counter() { return uploads_[Direction::h2d]; }

private:
  /// Each sends one chunk once `after` is complete.
  Fence upload(const CopySegment& piece, Fence after);
  Fence download(const CopySegment& piece, Fence after);

  /// A message for each page that the piece touches, with ciphertext from `ciphertext` on.
  static std::vector<PageMessage> messages_of(const CopySegment& piece, HostAddr ciphertext,
                                              const KeyAndNonces& key_and_nonces);
  static cmd::SealedCopy operands_of(const CopySegment& piece, const BufferRing::Buffer& buffer);

  Machine machine_;
  Channels& channels_;
  CipherCostMode cost_mode_;
  BufferRing buffers_;
  CachedBuffers cached_;
  ChannelCounters uploads_;
  ChannelCounters downloads_;
};

} // namespace laegis::uvm
