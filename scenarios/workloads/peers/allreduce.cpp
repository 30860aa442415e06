#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/peers/shards.h"

namespace laegis::workloads::allreduce {
namespace {

const Model allreduce = workload_seam.model("allreduce");
const Sizing sizing{allreduce, "16MiB", "100000000000",
                    "Elements of each GPU's vector; 0 follows the footprint."};
const Shards::Parameter memory{allreduce};
const Param<Count> rounds{allreduce,
                          "workload.rounds",
                          "1",
                          {"1", "10000"},
                          "Reductions, each of the last one's result."};

using Word = std::uint32_t; // its sums do not depend on their order
constexpr Count threads = 256;
constexpr Count words_per_block = 4 * threads;

BlockTask take_block(Block& block, Array<Word> to, Array<Word> from, bool adds) {
  const IndexRange own = range_of_block(block.index(), words_per_block, to.size);
  std::array<Word, words_per_block> taken;
  std::array<Word, words_per_block> held;
  block.load(from.slice(own.first, own.count), taken);
  if (adds) {
    block.load(to.slice(own.first, own.count), held);
  }
  co_await Block::wait();

  if (adds && to.has_data) {
    std::transform(taken.begin(), taken.begin() + own.count, held.begin(), taken.begin(),
                   std::plus{});
  }
  block.compute(adds ? own.count : 0);
  block.store(to.slice(own.first, own.count), taken);
  co_await Block::wait();
}

/// In each step every GPU takes one part of the vector from the GPU before it. A first turn round
/// the ring adds the parts up, and a second hands the sums on.
class Ring {
public:
  Ring(Runtime& runtime, const Shards& shards, Count size) : runtime_(runtime), shards_(shards) {
    for (unsigned gpu = 0; gpu < shards.count(); ++gpu) {
      vectors.push_back(shards.allocate<Word>(gpu, size));
      if (!shards.is_managed()) {
        inboxes_.push_back(shards.allocate<Word>(gpu, divide_up(size, Count{shards.count()})));
      }
    }
  }

  void reduce() {
    const unsigned gpus = shards_.count();
    // With one GPU the vector is its own sum, and one pass over it stands for the call.
    for (unsigned step = 0; step < std::max(2 * (gpus - 1), 1U); ++step) {
      for (unsigned gpu = 0; gpu < gpus; ++gpu) {
        take(gpu, (gpu + 2 * gpus - 1 - step) % gpus, step + 1 < gpus);
      }
      runtime_.synchronize();
    }
  }

  std::vector<Array<Word>> vectors;

private:
  Array<Word> part_of(unsigned gpu, unsigned part) const {
    const Count size = vectors[gpu].size;
    const Count first = size * part / shards_.count();
    return vectors[gpu].part(first, size * (part + 1) / shards_.count() - first);
  }

  void take(unsigned gpu, unsigned part, bool adds) {
    runtime_.select_gpu(gpu);
    const Array<Word> to = part_of(gpu, part);
    Array<Word> from = part_of(shards_.previous(gpu), part);
    if (!shards_.is_managed() && shards_.count() > 1) {
      const Array<Word> landing = adds ? inboxes_[gpu].part(0, to.size) : to;
      runtime_.copy_async(landing, from);
      from = landing;
      if (!adds) {
        return;
      }
    }
    runtime_.launch({adds ? "reduce" : "gather",
                     divide_up(to.size, words_per_block),
                     threads,
                     [=](Block& block) { return take_block(block, to, from, adds); },
                     {to.base, from.base}});
  }

  Runtime& runtime_;
  const Shards& shards_;
  std::vector<Array<Word>> inboxes_;
};

class AllReduce : public Workload {
public:
  explicit AllReduce(const Config& config) : config_(config) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Shards shards{runtime, config_[memory] == "managed"};
    const unsigned gpus = shards.count();
    const Count size =
        sizing.n(config_, gpus, [&](Count bytes) { return bytes / (gpus * sizeof(Word)); });
    const RandomStream inputs = runtime.random("vectors");
    const auto input = [&](unsigned gpu, Count i) {
      return static_cast<Word>(inputs.word(gpu * size + i));
    };
    Ring ring{runtime, shards, size};
    for (unsigned gpu = 0; gpu < gpus; ++gpu) {
      shards.fill(gpu, ring.vectors[gpu], [&](Count i) { return input(gpu, i); });
    }

    Word factor = 1; // a later round sums equal vectors
    for (Count round = 0; round < config_[rounds]; ++round) {
      ring.reduce();
      factor *= round > 0 ? gpus : 1;
    }
    runtime.report(rate_figure("vector_gb",
                               static_cast<double>(config_[rounds] * size * sizeof(Word)) / 1e9,
                               runtime.measured_time()));

    std::vector<Word> sums(ring.vectors.front().has_data ? size : 0);
    for (unsigned gpu = 0; gpu < gpus; ++gpu) {
      for (Count i = 0; i < sums.size(); ++i) {
        sums[i] += factor * input(gpu, i);
      }
    }
    for (unsigned gpu = 0; gpu < gpus; ++gpu) {
      shards.check(verifier, "vector " + std::to_string(gpu), gpu, ring.vectors[gpu],
                   [&](Count i) { return sums[i]; });
    }
  }

private:
  const Config& config_;
};

const Registered registered = workload_seam.add<AllReduce>(
    allreduce, "A ring all-reduce of a vector on each GPU, which all end with the sum.");

} // namespace
} // namespace laegis::workloads::allreduce
