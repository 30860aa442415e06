#pragma once

#include "firmware/uvm/transfer/sealed_area.h"
#include "firmware/uvm/core/transfer.h"

namespace laegis::uvm {

/// What a block's pages are sealed under, in one direction.
struct Protection {
  KeyId key;
  std::optional<BlockId> bank_id;
  /// Called once for each page, in ascending order, before the transfer is queued.
  std::function<Nonce(Count page)> nonce;

  std::uint64_t iv_operand() const { return bank_id ? index_of(*bank_id) : cmd::channel_counter; }
};

/// The pages of an explicit copy are enciphered by a library in the application's process.
inline Billing billing_for(const VaBlock& block, Billing if_managed) {
  return block.residence == Residence::managed || if_managed == Billing::free ? if_managed
                                                                              : Billing::user_space;
}

/// Moves pages on demand through bounce buffers, sealing and opening them on the calling thread.
class BouncePath {
public:
  explicit BouncePath(const Transfer::Parts& parts);

  void waive_cost() { billing_ = Billing::free; }

  void to_gpu(const VaBlock& block, const PageMask& pages, const Protection& protection,
              Push& push);
  /// With a backlog, the pages go there to be opened, in parts.
  void to_cpu(VaBlock& block, const PageMask& pages, const Protection& protection, Push& push,
              Backlog* backlog = nullptr);

private:
  SealedArea take_buffer();

  Machine machine_;
  Channels& channels_;
  Billing billing_;
  std::vector<SealedArea> free_buffers_; // each holds one block, with slot = page
};

} // namespace laegis::uvm
