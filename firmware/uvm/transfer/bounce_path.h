#pragma once

#include "firmware/uvm/core/transfer.h"
#include "firmware/uvm/transfer/sealed_area.h"
#include "firmware/uvm/transfer/sealed_unit.h"

namespace laegis::uvm {

/// What a block's pages are sealed under, in one direction.
struct KeyAndNonces {
  KeyId key;
  std::optional<BlockId> bank_id;
  /// Called once for each message, with its first page, in ascending order, before the transfer is
  /// queued.
  std::function<Nonce(Count page)> nonce;

  std::uint64_t iv_operand() const { return bank_id ? index_of(*bank_id) : cmd::channel_counter; }
};

/// The pages of an explicit copy are enciphered by a library in the application's process.
inline CipherCostMode cost_mode_for(const VaBlock& block, CipherCostMode if_managed) {
  return block.residence == MemoryKind::managed || if_managed == CipherCostMode::free
             ? if_managed
             : CipherCostMode::user_space;
}

/// Moves pages on demand through bounce buffers, sealing and opening them on the calling thread.
class BouncePath {
public:
  BouncePath(const Transfer::Parts& parts, Bytes unit);

  Bytes unit() const { return unit_; }
  Count messages_in(const PageMask& pages) const;

  void waive_cost() { cost_mode_ = CipherCostMode::free; }

  void to_gpu(const VaBlock& block, const PageMask& pages, const KeyAndNonces& key_and_nonces,
              Push& push);
  /// With a backlog, the pages go there to be opened, in parts.
  void to_cpu(VaBlock& block, const PageMask& pages, const KeyAndNonces& key_and_nonces, Push& push,
              DecryptBacklog* backlog = nullptr);

private:
  SealedArea take_buffer();

  Machine machine_;
  OwnedMemory memory_{machine_.hal};
  Channels& channels_;
  Bytes unit_;
  CipherCostMode cost_mode_;
  std::vector<SealedArea> free_buffers_; // each holds one block, with slot = page
};

} // namespace laegis::uvm
