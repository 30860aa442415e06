#include "firmware/uvm/transfer/bounce_path.h"

namespace laegis::uvm {
namespace {

const Param<bool> bulk_demand{
    driver_model, "driver.bulk_demand_cipher", false,
    "Whether demand paging makes one cipher call for a run of pages. NVIDIA's driver makes one "
    "for each page."};

const Param<Count> first_buffers{
    driver_model,
    "driver.bounce_buffers",
    "0",
    {"0", "1024"},
    "Bounce buffers of 2 MiB that the driver makes as it starts. It adds more as it needs them."};

std::vector<PageMessage> messages_of(const VaBlock& block, PageRun run, Bytes unit,
                                     const SealedArea& buffer, const KeyAndNonces& key_and_nonces) {
  std::vector<PageMessage> messages;
  messages.reserve(run.count);
  for_each_message(run, unit, [&](PageRun pages) {
    messages.push_back({.plaintext = block.frames->page(pages.first),
                        .ciphertext = buffer.page(pages.first),
                        .address = block.base.page(pages.first),
                        .nonce = key_and_nonces.nonce(pages.first),
                        .size = page_size * pages.count});
  });
  return messages;
}

cmd::SealedCopy operands_of(const VaBlock& block, PageRun run, const SealedArea& buffer,
                            const KeyAndNonces& key_and_nonces) {
  return {page_copy(block, run, buffer.page(run.first)), buffer.trailer(run.first),
          key_and_nonces.iv_operand()};
}

} // namespace

BouncePath::BouncePath(const Transfer::Parts& parts, Bytes unit)
    : machine_(parts.machine), channels_(parts.channels), unit_(unit),
      cost_mode_(machine_.context.config[bulk_demand] ? CipherCostMode::per_run
                                                      : CipherCostMode::per_message) {
  for (Count i = 0; i < machine_.context.config[first_buffers]; ++i) {
    free_buffers_.emplace_back(memory_, pages_per_block);
  }
  if (unit != page_size) {
    machine_.hal.write(reg::paging_unit, unit.value);
  }
}

Count BouncePath::messages_in(const PageMask& pages) const {
  Count messages = 0;
  for (const PageRun run : pages.runs()) {
    for_each_message(run, unit_, [&](PageRun /*message*/) { ++messages; });
  }
  return messages;
}

void BouncePath::to_gpu(const VaBlock& block, const PageMask& pages,
                        const KeyAndNonces& key_and_nonces, Push& push) {
  if (pages.none()) {
    return;
  }
  const SealedArea buffer = take_buffer();
  for (const PageRun run : pages.runs()) {
    std::vector<PageMessage> messages = messages_of(block, run, unit_, buffer, key_and_nonces);
    {
      const ScopedActivity activity{machine_, Activity::cpu_crypto};
      machine_.hal.seal({key_and_nonces.key, push.channel(), key_and_nonces.bank_id,
                         cost_mode_for(block, cost_mode_), messages});
    }
    buffer.write_trailers(machine_.hal, run.first, messages);
    push.add(cmd::Decrypt{operands_of(block, run, buffer, key_and_nonces)});
  }
  push.when_done([this, buffer] { free_buffers_.push_back(buffer); });
}

void BouncePath::to_cpu(VaBlock& block, const PageMask& pages, const KeyAndNonces& key_and_nonces,
                        Push& push, DecryptBacklog* backlog) {
  if (pages.none()) {
    return;
  }
  const SealedArea buffer = take_buffer();
  const auto unopened = std::make_shared<Count>(pages.count());
  const Count most =
      backlog != nullptr ? std::max(big_page_size, unit_) / page_size : pages_per_block;
  for (PageRun run = pages.first_run(); run.count > 0; run = pages.first_run(run.end())) {
    run.count = std::min(run.count, most);
    push.add(cmd::Encrypt{operands_of(block, run, buffer, key_and_nonces)});
    // Key and nonces are recorded now: an advance or a rotation may follow in this very push.
    const std::function<void()> open =
        [this, buffer, run, unopened, key = key_and_nonces.key, id = key_and_nonces.bank_id,
         channel = push.channel(), cost_mode = cost_mode_for(block, cost_mode_),
         messages = messages_of(block, run, unit_, buffer, key_and_nonces)]() mutable {
          buffer.read_trailers(machine_.hal, run.first, messages);
          machine_.hal.open({key, channel, id, cost_mode, messages});
          machine_.hal.synchronize();
          if ((*unopened -= run.count) == 0) {
            free_buffers_.push_back(buffer);
          }
        };
    push.when_done([this, &block, run, open, backlog] {
      if (backlog != nullptr) {
        backlog->add(block, run, open);
      } else {
        const ScopedActivity activity{machine_, Activity::cpu_crypto};
        open();
      }
    });
  }
}

// The pool grows as needed; the channels' rings bound how many buffers are ever in flight.
SealedArea BouncePath::take_buffer() {
  if (free_buffers_.empty()) {
    channels_.poll_copies();
  }
  if (free_buffers_.empty()) {
    return {memory_, pages_per_block};
  }
  const SealedArea buffer = free_buffers_.back();
  free_buffers_.pop_back();
  return buffer;
}

} // namespace laegis::uvm
