// The workload "test-random-peers": seeded copies and kernels on the device memory of all its
// GPUs, in any streams, and ordered by events alone. It must end as a flat copy of the memory does.
#include "firmware/runtime/workload.h"
#include "tests/support/dice.h"

#include <deque>
#include <numeric>

namespace laegis::test::random_peers {
namespace {

using Word = std::uint32_t;

const Model random_peers_model = workload_seam.model("test-random-peers");
const Param<Count> variant{
    random_peers_model, "workload.variant", "0", {"0", "9"}, "Which of the seed's programs."};

struct Buffer {
  Array<Word> words;
  std::optional<unsigned> gpu; // none for the host's
  std::vector<Word> flat;
  std::optional<Event> last_use{};
};

BlockTask add_into(Block& block, Array<Word> to, Array<Word> from) {
  std::vector<Word> sums(to.size);
  std::vector<Word> terms(to.size);
  block.load(to.slice(0, to.size), sums);
  block.load(from.slice(0, to.size), terms);
  co_await Block::wait();
  std::ranges::transform(sums, terms, sums.begin(), std::plus{});
  block.store(to.slice(0, to.size), sums);
  co_await Block::wait();
}

class RandomPeers : public Workload {
public:
  explicit RandomPeers(const Config& config) : variant_(config[variant]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    runtime_ = &runtime;
    dice_ = Dice{runtime.random("peers" + std::to_string(variant_))};
    for (unsigned gpu = 0; gpu < runtime.gpu_count(); ++gpu) {
      runtime.select_gpu(gpu);
      streams_.push_back({Stream{}, runtime.create_stream(), runtime.create_stream()});
      allocate(MemoryKind::device);
      allocate(dice_.pick({MemoryKind::pinned, MemoryKind::pageable}));
    }
    for (Count steps = dice_.between(10, 40); steps > 0; --steps) {
      step();
    }
    runtime.synchronize();
    for (const Buffer& buffer : buffers_) {
      Array<Word> seen = buffer.words;
      if (buffer.gpu) {
        seen = runtime.allocate<Word>(MemoryKind::pinned, seen.size);
        runtime.copy(seen, buffer.words);
      }
      verifier.check("buffer", seen, [&](Count i) { return buffer.flat[i]; });
    }
  }

private:
  unsigned any_gpu() { return static_cast<unsigned>(dice_.below(runtime_->gpu_count())); }

  void allocate(MemoryKind kind) {
    const Count size = dice_.one_in(40) ? 600'000 : dice_.between(1, 20'000);
    Buffer& buffer = buffers_.emplace_back(
        Buffer{runtime_->allocate<Word>(kind, size), std::nullopt, std::vector<Word>(size)});
    if (kind == MemoryKind::device) {
      buffer.gpu = runtime_->selected_gpu();
    } else {
      rewrite(buffer);
    }
  }

  void rewrite(Buffer& buffer) {
    std::iota(buffer.flat.begin(), buffer.flat.end(), static_cast<Word>(dice_.word()));
    runtime_->fill(buffer.words, [&](Count i) { return buffer.flat[i]; });
  }

  void step() {
    const unsigned gpu = any_gpu();
    runtime_->select_gpu(gpu);
    Buffer& to = buffers_[dice_.below(buffers_.size())];
    Buffer& from = buffers_[dice_.below(buffers_.size())];
    const Count roll = dice_.below(100);
    if (roll < 20) {
      if (const unsigned peer = any_gpu(); runtime_->enable_peer(peer)) {
        enabled_.emplace(gpu, peer);
      }
    } else if (roll < 25) {
      allocate(MemoryKind::device);
    } else if (!to.gpu && !from.gpu) {
      await(to);
      rewrite(to);
    } else if (&to != &from) {
      const auto reaches = [&](const Buffer& buffer) {
        return buffer.gpu && (buffer.gpu == gpu || enabled_.contains({gpu, *buffer.gpu}));
      };
      const bool adds = reaches(to) && reaches(from) && (to.gpu == from.gpu || dice_.one_in(2));
      if (adds || to.gpu != from.gpu) {
        move(to, from, adds, streams_[gpu].at(dice_.below(3)));
      }
    }
  }

  void await(Buffer& buffer) {
    if (buffer.last_use) {
      runtime_->synchronize(*buffer.last_use);
    }
  }

  void move(Buffer& to, Buffer& from, bool adds, Stream stream) {
    const Count size = dice_.between(1, std::min(to.flat.size(), from.flat.size()));
    const Count there = dice_.between(0, to.flat.size() - size);
    const Count here = dice_.between(0, from.flat.size() - size);
    for (Buffer* buffer : {&to, &from}) {
      if (!buffer->gpu) { // the CPU may read or write it within the call
        await(*buffer);
      } else if (buffer->last_use) {
        runtime_->stream_wait_event(stream, *buffer->last_use);
      }
    }
    const Array<Word> target = to.words.part(there, size);
    const Array<Word> source = from.words.part(here, size);
    if (adds) {
      runtime_->launch(
          {"add", 1, 32, [=](Block& block) { return add_into(block, target, source); }}, stream);
    } else {
      runtime_->copy_async(target, source, stream);
    }
    to.last_use = from.last_use = runtime_->record(stream);
    for (Count i = 0; i < size; ++i) {
      to.flat[there + i] = from.flat[here + i] + (adds ? to.flat[there + i] : 0);
    }
  }

  Count variant_;
  Runtime* runtime_ = nullptr;
  Dice dice_{0};
  std::deque<Buffer> buffers_;
  std::vector<std::array<Stream, 3>> streams_;
  std::set<std::pair<unsigned, unsigned>> enabled_;
};

const Registered registered = workload_seam.add<RandomPeers>(
    random_peers_model, "Random copies and kernels over several GPUs.");

} // namespace
} // namespace laegis::test::random_peers
