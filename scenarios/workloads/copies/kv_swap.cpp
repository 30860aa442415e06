#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"

#include <deque>

namespace laegis::workloads::kv_swap {
namespace {

const Model kv_swap = workload_seam.model("kv-swap");
const Param<Count> sequences{kv_swap,
                             "workload.sequences",
                             "24",
                             {"1", "65536"},
                             "Sequences that the server takes in turn."};
const Param<Bytes> cache_size{kv_swap,
                              "workload.cache_size",
                              "2MiB",
                              {"4B", "1GiB"},
                              "The KV cache of each, which is swapped in one copy."};
const Param<Count> batch{
    kv_swap, "workload.batch", "8", {"1", "65536"}, "Sequences that fit in device memory."};
const Param<Count> swaps{
    kv_swap, "workload.swaps", "4", {"1", "65536"}, "Sequences that are exchanged in each step."};
const Param<Count> steps{kv_swap, "workload.steps", "32", {"1", "1000000"}, "Decode steps."};
const Param<Time> weights_time{kv_swap,
                               "workload.weights_time",
                               "5ms",
                               {"0ns", "1s"},
                               "What a step's kernels take besides their work on the caches."};
const Choice order{kv_swap,
                   "workload.order",
                   {"fifo", "lifo"},
                   "Whether the sequence that has waited longest is next, or the last to leave."};
const Param<Count> departures{
    kv_swap,
    "workload.departures",
    "0",
    {"0", "100"},
    "The percentage of swap-ins that take another waiting sequence, at random."};

using Word = std::uint32_t;
constexpr Count tile_words = 4096;
constexpr Count threads = 256;
/// A step turns each word w of a cache into w * multiplier + token, so a stale page always shows.
constexpr Word multiplier = 1'664'525;

BlockTask prefill_block(Block& block, Array<Word> cache, RandomStream prompts, Count first_word) {
  const Count first = block.index() * tile_words;
  const Count count = std::min(tile_words, cache.size - first);
  std::array<Word, tile_words> tile;
  for (Count i = 0; cache.has_data && i < count; ++i) {
    tile[i] = static_cast<Word>(prompts.word(first_word + first + i));
  }
  block.store(cache.slice(first, count), tile);
  co_await Block::wait();
}

BlockTask attend_block(Block& block, Array<Word> slots, Count words, Array<Word> tokens) {
  const Count tiles = divide_up(words, tile_words);
  const Count slot = block.index() / tiles;
  const Count first = block.index() % tiles * tile_words;
  const Region<Word> own = slots.slice(slot * words + first, std::min(tile_words, words - first));
  std::array<Word, tile_words> tile;
  std::array<Word, 1> token;
  block.load(own, tile);
  block.load(tokens.slice(slot, 1), token);
  co_await Block::wait();

  for (Count i = 0; slots.has_data && i < own.width; ++i) {
    tile[i] = tile[i] * multiplier + token[0];
  }
  block.compute(2 * own.width);
  block.store(own, tile);
  co_await Block::wait();
}

/// Each sequence has a home in pinned memory. Those in the batch take the device's slots in turn.
class Server {
public:
  Server(const Config& config, Runtime& runtime)
      : config_(config), runtime_(runtime), words_(config[cache_size] / Bytes{sizeof(Word)}),
        homes_(runtime.allocate<Word>(MemoryKind::pinned, config[sequences] * words_)),
        slots_(runtime.allocate<Word>(MemoryKind::device, config[batch] * words_)),
        host_tokens_(runtime.allocate<Word>(MemoryKind::pinned, config[batch])),
        tokens_(runtime.allocate<Word>(MemoryKind::device, config[batch])),
        prompts_(runtime.random("prompts")), histories_(config[sequences]) {}

  void prefill() {
    for (Count sequence = 0; sequence < histories_.size(); ++sequence) {
      runtime_.launch({"prefill", divide_up(words_, tile_words), threads,
                       [cache = slot(0), prompts = prompts_, first = sequence * words_](
                           Block& block) { return prefill_block(block, cache, prompts, first); }});
      runtime_.copy_async(home(sequence), slot(0));
      waiting_.push_back(sequence);
    }
  }

  void step(Count number) {
    swap_out_all_but(config_[batch] - config_[swaps]);
    for (Count i = 0; i < config_[swaps]; ++i) {
      running_.push_back(take_next());
      runtime_.copy_async(slot(arrivals_++), home(running_.back()));
    }
    send_tokens(number);
    runtime_.launch(timed_kernel("weights", config_[weights_time]));
    runtime_.launch({"attend", running_.size() * divide_up(words_, tile_words), threads,
                     [slots = slots_, words = words_, tokens = tokens_](Block& block) {
                       return attend_block(block, slots, words, tokens);
                     }});
    runtime_.synchronize();
  }

  void verify(Verifier& verifier) {
    swap_out_all_but(0);
    runtime_.synchronize();
    verifier.check("caches", homes_, [&](Count i) {
      const History& history = histories_[i / words_];
      return static_cast<Word>(prompts_.word(i)) * history.factor + history.offset;
    });
  }

private:
  /// What all its steps together have done to each word of a sequence.
  struct History {
    Word factor = 1;
    Word offset = 0;
  };

  Array<Word> home(Count sequence) const { return homes_.part(sequence * words_, words_); }
  Array<Word> slot(Count arrival) const {
    return slots_.part(arrival % tokens_.size * words_, words_);
  }

  void swap_out_all_but(Count staying) {
    for (; running_.size() > staying; running_.pop_front()) {
      runtime_.copy_async(home(running_.front()), slot(arrivals_ - running_.size()));
      waiting_.push_back(running_.front());
    }
  }

  Count take_next() {
    const Count waiting = waiting_.size();
    Count place = config_[order] == "fifo" ? 0 : waiting - 1;
    if (waiting > 1 && runtime_.random("departures").below(100, arrivals_) < config_[departures]) {
      place = (place + 1 + runtime_.random("choices").below(waiting - 1, arrivals_)) % waiting;
    }
    const Count sequence = waiting_[place];
    waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(place));
    return sequence;
  }

  void send_tokens(Count step) {
    const RandomStream text = runtime_.random("tokens");
    std::vector<Word> tokens(tokens_.size);
    Count arrival = arrivals_ - running_.size();
    for (const Count sequence : running_) {
      const auto token = static_cast<Word>(text.word(step * histories_.size() + sequence));
      tokens[arrival++ % tokens.size()] = token;
      History& history = histories_[sequence];
      history = {history.factor * multiplier, history.offset * multiplier + token};
    }
    runtime_.write(host_tokens_, 0, tokens);
    runtime_.copy_async(tokens_, host_tokens_);
  }

  const Config& config_;
  Runtime& runtime_;
  Count words_; // of one cache
  Array<Word> homes_;
  Array<Word> slots_;
  Array<Word> host_tokens_;
  Array<Word> tokens_;
  RandomStream prompts_;
  std::vector<History> histories_;
  std::deque<Count> waiting_; // both oldest first
  std::deque<Count> running_;
  Count arrivals_ = 0;
};

class KvSwap : public Workload {
public:
  explicit KvSwap(const Config& config) : config_(config) {
    if (config[batch] > config[sequences]) {
      config.refuse(batch.key(), "must be at most workload.sequences");
    }
    if (config[swaps] > config[batch]) {
      config.refuse(swaps.key(), "must be at most workload.batch");
    }
    if (config[cache_size] % Bytes{sizeof(Word)} != 0_B) {
      config.refuse(cache_size.key(), "must be a multiple of 4 bytes");
    }
  }

  void run(Runtime& runtime, Verifier& verifier) override {
    Server server{config_, runtime};
    server.prefill();
    for (Count step = 0; step < config_[steps]; ++step) {
      server.step(step);
    }
    runtime.measure(false);
    server.verify(verifier);
  }

private:
  const Config& config_;
};

const Registered registered = workload_seam.add<KvSwap>(
    kv_swap, "An LLM server that swaps KV caches between pinned and device memory as it decodes.");

} // namespace
} // namespace laegis::workloads::kv_swap
