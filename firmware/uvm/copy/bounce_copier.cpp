#include "firmware/uvm/copy/bounce_copier.h"

namespace laegis::uvm {
namespace {

class FreeCopier : public BounceCopier {
public:
  explicit FreeCopier(const Parts& parts) : BounceCopier(parts, CipherCostMode::free) {}
};

const Registered bounce = copier_seam.add<BounceCopier>(
    copier_seam.model("bounce"),
    "AES-GCM in user space through bounce buffers, under counter IVs, as CUDA does it.");
const Registered free_of_charge = copier_seam.add<FreeCopier>(
    copier_seam.model("free"), "Seals as bounce does, but the CPU's cipher takes no time.");

} // namespace

BounceCopier::BounceCopier(const Parts& parts, CipherCostMode cost_mode)
    : machine_(parts.machine), channels_(parts.channels), cost_mode_(cost_mode), buffers_(parts),
      cached_(machine_.context.config),
      uploads_(machine_, channels_.user_channel(Direction::h2d), page_counter_limit),
      downloads_(machine_, channels_.user_channel(Direction::d2h), page_counter_limit) {}

Fence BounceCopier::copy(const CopyJob& job) {
  Fence last = job.after;
  for (const CopySegment& piece : job.pieces) {
    last = job.direction == Direction::h2d ? upload(piece, last) : download(piece, last);
  }
  if (job.direction == Direction::d2h) {
    channels_.wait(last);
  }
  return last;
}

Fence BounceCopier::upload(const CopySegment& piece, Fence after) {
  BufferRing::Buffer& buffer = buffers_.take();
  Push push = channels_.push_after(channels_.user_channel(Direction::h2d), after);
  const KeyAndNonces key_and_nonces =
      uploads_.reserve_nonces(Direction::h2d, piece.pages().count, push);
  std::vector<PageMessage> messages = messages_of(piece, buffer.place_of(piece), key_and_nonces);
  seal({key_and_nonces.key, push.channel(), std::nullopt, cost_mode_, messages,
        cached_.misses(*piece.block, piece.pages())});
  buffer.area.write_trailers(machine_.hal, 0, messages);
  push.add(cmd::Decrypt{operands_of(piece, buffer)});
  return buffer.last_use = channels_.submit(std::move(push));
}

void BounceCopier::seal(const PageMessages& messages) {
  const ScopedActivity activity{machine_, Activity::cpu_crypto};
  machine_.hal.seal(messages);
}

Fence BounceCopier::download(const CopySegment& piece, Fence after) {
  BufferRing::Buffer& buffer = buffers_.take();
  Push push = channels_.push_after(channels_.user_channel(Direction::d2h), after);
  const KeyAndNonces key_and_nonces =
      downloads_.reserve_nonces(Direction::d2h, piece.pages().count, push);
  push.add(cmd::Encrypt{operands_of(piece, buffer)});
  push.when_done([this, &buffer, key = key_and_nonces.key,
                  uncached = cached_.misses(*piece.block, piece.pages()),
                  messages = messages_of(piece, buffer.place_of(piece), key_and_nonces)]() mutable {
    buffer.area.read_trailers(machine_.hal, 0, messages);
    const ScopedActivity activity{machine_, Activity::cpu_crypto};
    machine_.hal.open({key, key.channel, std::nullopt, cost_mode_, messages, uncached});
  });
  return buffer.last_use = channels_.submit(std::move(push));
}

std::vector<PageMessage> BounceCopier::messages_of(const CopySegment& piece, HostAddr ciphertext,
                                                   const KeyAndNonces& key_and_nonces) {
  std::vector<PageMessage> messages;
  messages.reserve(piece.pages().count);
  for (Bytes done; done < piece.size; done += messages.back().size) {
    const VirtAddr address = piece.address + done;
    messages.push_back({.plaintext = piece.host() + done,
                        .ciphertext = ciphertext + done,
                        .address = address,
                        .nonce = key_and_nonces.nonce(page_in_block(address)),
                        .size = within_page(address, piece.size - done)});
  }
  return messages;
}

cmd::SealedCopy BounceCopier::operands_of(const CopySegment& piece,
                                          const BufferRing::Buffer& buffer) {
  return {{buffer.place_of(piece), piece.gpu, piece.address, piece.size},
          buffer.area.trailer(0),
          cmd::channel_counter};
}

} // namespace laegis::uvm
