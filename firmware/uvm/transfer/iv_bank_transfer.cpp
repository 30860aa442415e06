#include "firmware/uvm/transfer/staging_pool.h"
#include "models/sim/key_limit.h"

#include <set>

namespace laegis::uvm {
namespace {

const Model iv_bank = transfer_seam.model("iv-bank");
const Param<Bytes> pool_size{iv_bank,
                             "driver.transfer.staging_pool",
                             "64MiB",
                             {"4KiB", "64GiB"},
                             "Shared memory for pages that are sealed ahead of need."};

const Param<bool> shared_decryption{
    iv_bank, "driver.transfer.shared_decryption", false,
    "Whether helpers decipher the pages that come back. An eviction then does not wait for them."};
const SealedUnit bank_unit{iv_bank};

Bytes pool_size_in(const Config& config) {
  if (config[pool_size] < bank_unit.in(config)) {
    config.refuse(pool_size.key(), "must be at least driver.transfer.unit");
  }
  return config[pool_size];
}

/// The driver's side of the IV Bank protocol, which docs/designs/security.md sets out: under one
/// key, a nonce protects at most one message that leaves trusted memory.
class IvBankTransfer : public Transfer, private Stager {
public:
  explicit IvBankTransfer(const Parts& parts)
      : machine_(parts.machine), hal_(parts.machine.hal), space_(parts.space),
        channels_(parts.channels), path_(parts, bank_unit.in(parts.machine.context.config)),
        pool_(parts.machine, pool_size_in(parts.machine.context.config), path_.unit()),
        backlog_(parts.machine),
        shares_decryption_(parts.machine.context.config[shared_decryption]),
        headroom_(hal_.read(reg::iv_headroom)), key_limit_(parts.machine.context.config[key_limit]),
        seed_(bank_seed()), advances_(parts.machine.context.stats.counter("driver.iv_advances")),
        rotations_(parts.machine.context.stats.counter("driver.key_rotations")) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override {
    // An explicit copy may want part of a unit, and a message cannot be divided.
    pool_.discard(block, (pages.widened_to(unit()) & block.all()) - pages);
    rotate_if_used_up(block, Direction::h2d, pages - StagingPool::pages_of(block));
    advance_if_sealed(block, Direction::h2d, pages - StagingPool::pages_of(block), push);
    const PageMask staged = pages & StagingPool::pages_of(block);
    path_.to_gpu(block, pages - staged, reserve_nonces(block, Direction::h2d, pages - staged),
                 push);
    pool_.send(block, staged, push);

    IvEntry& entry = state_of(block).entry;
    entry.count_pages(pages.count());
    if (entry.counter == block.pages % pages_per_block && entry.can_advance()) {
      advance(block, push);
    }
  }

  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override {
    rotate_if_used_up(block, Direction::d2h, pages);
    advance_if_sealed(block, Direction::d2h, pages, push);
    path_.to_cpu(block, pages, reserve_nonces(block, Direction::d2h, pages), push,
                 shares_decryption_ ? &backlog_ : nullptr);
    if (cause == Cause::demand) {
      push.when_done([this, &block] { settle(block); });
    }
    if (cause == Cause::eviction && state_of(block).entry.can_advance()) {
      advance(block, push);
    }
  }

  void host_copy_changed(VaBlock& block, const PageMask& pages) override {
    pool_.discard(block, pages);
    candidate_blocks_.insert(block.base);
  }

  void settle(const VaBlock& block) override { backlog_.finish(block); }

  Bytes unit() const override { return path_.unit(); }
  Stager* stager() override { return this; }

private:
  /// An ID's state. It outlives the block, so that a reused ID never restarts its RV.
  struct IdState {
    IvEntry entry;
    std::array<PageMask, 2> sealed{}; // under the current RV, by direction

    PageMask& sealed_for(Direction direction) {
      return sealed.at(static_cast<std::size_t>(direction));
    }
  };

  IdState& state_of(const VaBlock& block) {
    auto found = states_.find(block.id);
    if (found == states_.end()) {
      found = states_.emplace(block.id, IdState{IvEntry::first(seed_, block.id, headroom_)}).first;
    }
    return found->second;
  }

  /// Spends the pages' nonces.
  KeyAndNonces reserve_nonces(const VaBlock& block, Direction direction, const PageMask& pages) {
    IdState& state = state_of(block);
    state.sealed_for(direction) |= pages;
    use_of(direction) += use_for(pages);
    return {{Purpose::bank_page, direction, 0, generation_},
            block.id,
            [entry = state.entry](Count page) { return entry.nonce(page); }};
  }

  Count& use_of(Direction direction) { return use_.at(static_cast<std::size_t>(direction)); }
  /// As if each page were a message, which at most overstates it by one part in 257.
  static Count use_for(const PageMask& pages) { return pages.count() * key_use_of(page_size); }

  void rotate_if_used_up(const VaBlock& block, Direction direction, const PageMask& pages) {
    if (use_of(direction) + use_for(pages) > key_limit_) {
      rotate_keys(block.id);
    }
  }

  void advance_if_sealed(VaBlock& block, Direction direction, const PageMask& pages, Push& push) {
    IdState& state = state_of(block);
    if ((state.sealed_for(direction) & pages).none()) {
      return;
    }
    if (state.entry.can_advance()) {
      advance(block, push);
    } else {
      rotate_keys(block.id);
    }
  }

  void advance(VaBlock& block, Push& push) {
    pool_.discard(block, block.all());
    IdState& state = state_of(block);
    state.entry.advance();
    state.sealed = {};
    push.add(cmd::AdvanceIv{index_of(block.id)});
    candidate_blocks_.insert(block.base);
    ++advances_;
    machine_.log("driver.iv", LogLevel::debug,
                 [&] { return "advance id=" + std::to_string(index_of(block.id)); });
  }

  // The driver's side changes at once, so a helper never sees half of it. What helpers then seal
  // under the new keys cannot be sent before this returns.
  void rotate_keys(BlockId overflowing) {
    hal_.synchronize();
    pool_.discard_all();
    states_.clear();
    use_ = {};
    ++generation_;
    seed_ = bank_seed();
    machine_.log("driver.iv", LogLevel::info, [&] {
      return "rotate keys=bank generation=" + std::to_string(generation_) +
             " overflowing_id=" + std::to_string(index_of(overflowing));
    });
    for (const auto& [base, block] : space_.blocks()) {
      candidate_blocks_.insert(base);
    }

    Push push{channels_.channel_of(overflowing)};
    push.add(cmd::AdvanceIv{index_of(overflowing)}); // sets O and R
    channels_.order_after_copies(push);
    push.add(cmd::RotateBankKeys{});
    channels_.wait(channels_.submit(std::move(push)));
    ++rotations_;
  }

  Key bank_seed() const {
    return derive_key(hal_.session_secret(), {Purpose::bank_seed, Direction::h2d, 0, generation_})
        .key;
  }

  /// The units of which every page is one of `pages`.
  PageMask whole_units_in(const VaBlock& block, const PageMask& pages) const {
    return unit() == page_size ? pages : pages - (block.all() - pages).widened_to(unit());
  }

  /// A helper never advances, so it passes over pages whose nonce is spent.
  PageMask unsealed(const VaBlock& block) const {
    const auto state = states_.find(block.id);
    const PageMask only_on_cpu = block.on_cpu - block.on_gpu;
    return whole_units_in(
        block, state == states_.end() ? only_on_cpu : only_on_cpu - state->second.sealed.front());
  }

  PageMask candidates(VirtAddr base) const override {
    const VaBlock* block = space_.find(base);
    return block == nullptr || block->held
               ? PageMask{}
               : whole_units_in(*block, unsealed(*block) - on_their_way(*block));
  }

  std::optional<VirtAddr> next_block(VirtAddr from) override {
    for (auto base = candidate_blocks_.lower_bound(from); base != candidate_blocks_.end();) {
      const VaBlock* block = space_.find(*base);
      if (block == nullptr || !block->is_expected || (!block->held && unsealed(*block).none())) {
        base = candidate_blocks_.erase(base);
      } else if (candidates(*base).any()) {
        return *base;
      } else {
        ++base;
      }
    }
    return std::nullopt;
  }

  // A helper never rotates, so it stops at the key's limit.
  Count room() const override {
    const Count pages = (key_limit_ - use_.front()) / key_use_of(page_size);
    return std::min(pool_.room(), pages - pages % (unit() / page_size));
  }

  void stage(VirtAddr base, PageRun run) override { stage(base, run, CipherCostMode::per_run); }
  void stage_for_free(VirtAddr base, PageRun run) override {
    stage(base, run, CipherCostMode::free);
  }

  void stage(VirtAddr base, PageRun run, CipherCostMode cost_mode) {
    VaBlock& block = *space_.find(base);
    if (whole_units_in(block, PageMask{run}) != PageMask{run}) {
      throw RunError({Status::driver_error, "driver", "Stager::stage takes whole units",
                      base.page(run.first).value});
    }
    pool_.stage(block, run, reserve_nonces(block, Direction::h2d, PageMask{run}),
                channels_.channel_of(block.id), cost_mode);
  }

  Tally tally() const override { return pool_.tally(); }

  DecryptBacklog& backlog() override { return backlog_; }

  Machine machine_;
  Hal& hal_;
  VaSpace& space_;
  Channels& channels_;
  BouncePath path_;
  StagingPool pool_;
  DecryptBacklog backlog_;
  bool shares_decryption_;
  Count headroom_;
  Count key_limit_;
  std::array<Count, 2> use_{}; // of the current keys, by direction
  Count generation_ = 0;
  Key seed_;
  std::map<BlockId, IdState> states_;
  std::set<VirtAddr> candidate_blocks_; // includes every block that has candidates
  Count& advances_;
  Count& rotations_;
};

const Registered iv_bank_transfer_registered = transfer_seam.add<IvBankTransfer>(
    iv_bank,
    "AES-GCM with an explicit IV for each block, so that pages can be sealed in any order.");

} // namespace
} // namespace laegis::uvm
