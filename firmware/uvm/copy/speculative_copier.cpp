#include "firmware/uvm/copy/bounce_copier.h"
#include "firmware/uvm/copy/speculative_plan.h"

namespace laegis::uvm {
namespace {

const Model speculative = copier_seam.model("speculative");
const Param<Count> speculation_helpers{
    speculative, "runtime.copy.helpers", "1", {"1", "64"}, "Threads that seal ahead."};
const Param<Bytes> speculation_pool_size{speculative,
                                         "runtime.copy.pool",
                                         "64MiB",
                                         {"4KiB", "64GiB"},
                                         "Private memory for what they seal."};
const Param<Bytes> smallest_swap{speculative,
                                 "runtime.copy.smallest_swap",
                                 "128KiB",
                                 {"1B", "64GiB"},
                                 "Smaller copies are neither predicted nor learnt from."};
const Param<Count> spare_swaps{
    speculative,
    "runtime.copy.spare_swaps",
    "0",
    {"0", "64"},
    "After a misprediction, IVs for this many swaps are left free before each expected upload."};
const Param<Bytes> nop_worth{
    speculative,
    "runtime.copy.nop_worth",
    "64KiB",
    {"0B", "64GiB"},
    "Each NOP must save sealing this much, or the ciphertext is discarded."};

HostRange range_of(const CopyJob& job) {
  const VirtAddr first = job.pieces.front().address;
  return {first, job.pieces.back().address + job.pieces.back().size - first};
}

Count messages_in(const CopyJob& job) {
  Count messages = 0;
  for (const CopySegment& piece : job.pieces) {
    messages += piece.pages().count;
  }
  return messages;
}

/// PipeLLM, as docs/designs/pipellm.md sets it out. The plan and the pool are shared with the
/// helpers, so the application's thread synchronises before it touches them.
class SpeculativeCopier : public BounceCopier {
public:
  explicit SpeculativeCopier(const Parts& parts)
      : BounceCopier(parts), hal_(parts.machine.hal), config_(parts.machine.context.config),
        pool_(parts.machine, parts.space, cached_buffers(),
              config_[speculation_pool_size] / page_size),
        plan_(pool_, config_[nop_worth]), leeway_(config_[spare_swaps]),
        hits_(parts.machine.context.stats.counter("runtime.speculation.hits")),
        misses_(parts.machine.context.stats.counter("runtime.speculation.misses")),
        nops_(parts.machine.context.stats.counter("runtime.speculation.nops")),
        helpers_busy_(parts.machine.context.stats.timer("driver.helper.busy_ns")) {
    for (Count index = 0; index < config_[speculation_helpers]; ++index) {
      const std::string name = "speculator" + std::to_string(index);
      hal_.spawn(name, [this, name] { run_helper(name); });
    }
  }

  Fence copy(const CopyJob& job) override {
    if (job.direction == Direction::d2h) {
      return BounceCopier::copy(job);
    }
    hal_.synchronize();
    return is_swap(job) ? swap_in(job) : small_upload(job);
  }

  // Nothing is planned anew here, or a helper would protect a buffer that is still being written.
  void host_changed(VaBlock& block, const PageMask& pages) override {
    hal_.synchronize();
    for (const PageRun run : pages.runs()) {
      plan_.discard({block.base.page(run.first), page_size * run.count});
    }
    hal_.wake(work_);
  }

  void host_freed(VaBlock& block) override {
    host_changed(block, block.all());
    predictor_.freed({block.base, block_size});
  }

  void downloaded(const CopyJob& job) override {
    if (is_swap(job)) {
      hal_.synchronize();
      predictor_.swapped_out(range_of(job));
      revise_plan(upload_counter().spent);
    }
  }

private:
  bool is_swap(const CopyJob& job) const { return range_of(job).size >= config_[smallest_swap]; }

  Fence small_upload(const CopyJob& job) {
    leeway_.small_upload(messages_in(job));
    const Count spent = upload_counter().spent + messages_in(job);
    if (plan_.is_overrun(spent)) {
      revise_plan(spent);
    }
    return BounceCopier::copy(job);
  }

  Fence swap_in(const CopyJob& job) {
    const HostRange source = range_of(job);
    const IvPlan::Claim claim = plan_.claim(source, upload_counter().spent);
    current_ = claim.speculation;
    ++(current_ ? hits_ : misses_);
    machine().log("driver.iv", LogLevel::debug, [&] {
      return current_ ? "speculation hit nops=" + std::to_string(claim.nops.size())
                      : "speculation miss";
    });

    // The helpers go on to later uploads, while this thread seals what is missing of this one.
    leeway_.swap(source.pages(), !predictor_.uploaded(source).value_or(true));
    revise_plan((current_ ? current_->counter : upload_counter()).spent + messages_in(job));
    for (const Count ivs : claim.nops) {
      send_nop(ivs);
    }
    const Fence last = BounceCopier::copy(job);

    if (current_) {
      hal_.synchronize();
      pool_.retire(*std::exchange(current_, nullptr));
      hal_.wake(work_);
    }
    return last;
  }

  /// Costs what the copy of one byte would.
  void send_nop(Count ivs) {
    hal_.work(config_[secure_copy_call]);
    Push push{channels().user_channel(Direction::h2d)};
    push.add(cmd::SkipIvs{ivs});
    upload_counter().spent += ivs;
    channels().submit(std::move(push));
    ++nops_;
  }

  void seal(const PageMessages& messages) override {
    PageMessages rest = messages;
    rest.pages = rest.pages.subspan(current_ ? pool_.send(*current_, messages.pages) : 0);
    if (!rest.pages.empty()) {
      BounceCopier::seal(rest);
    }
  }

  /// `spent` is where the counter will stand once the upload in hand has gone.
  void revise_plan(Count spent) {
    const ChannelCounters::Counter& counter = upload_counter();
    plan_.revise(predictor_.forecast(pool_.capacity()), {counter.key, counter.mask, spent},
                 leeway_.places());
    hal_.wake(work_);
  }

  [[noreturn]] void run_helper(const std::string& name) {
    const Count chunk = config_[copy_chunk] / page_size;
    for (;;) {
      std::shared_ptr<Speculation> next;
      hal_.wait_until(work_, WaitMode::sleep, "an upload to seal ahead",
                      [&] { return pool_.room() > 0 && (next = plan_.next_to_seal()) != nullptr; });
      const Time start = hal_.now();
      pool_.seal(*next, std::min({chunk, next->unsealed(), pool_.room()}));
      helpers_busy_ += hal_.now() - start;
      machine().context.probes.span({name, "pre-encrypt", start, hal_.now()});
    }
  }

  Hal& hal_;
  const Config& config_;
  UploadPredictor predictor_;
  SpeculationPool pool_;
  IvPlan plan_;
  Leeway leeway_;
  std::shared_ptr<Speculation> current_; // for the upload that is being sent
  WaitQueue work_;
  Count& hits_;
  Count& misses_;
  Count& nops_;
  Time& helpers_busy_;
};

const Registered speculative_copier_registered = copier_seam.add<SpeculativeCopier>(
    speculative,
    "As bounce, but helpers seal the uploads that history predicts, under future counter IVs.");

} // namespace
} // namespace laegis::uvm
