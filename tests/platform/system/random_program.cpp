// The workload "test-random-program": the run's seed chooses its calls, and every load of the
// host or of a kernel is compared with a flat copy of the memory. It uses all its GPUs.
#include "firmware/runtime/workload.h"
#include "tests/support/dice.h"

#include <fmt/format.h>

#include <list>

namespace laegis::test {
namespace {

using Word = std::uint32_t;
constexpr Count word_size = sizeof(Word);

const Model random_program_model = workload_seam.model("test-random-program");
const Param<Count> program_variant{
    random_program_model, "workload.variant", "0", {"0", "9"}, "Which of the seed's programs."};

/// Bytes of one allocation.
struct Stretch {
  Count first;
  Count size;
  unsigned gpu = 0; // whose kernel uses them

  bool overlaps(Stretch other) const {
    return first < other.first + other.size && other.first < first + size;
  }
};

struct Allocation {
  Array<std::byte> bytes;
  std::vector<Word> flat;
  std::vector<Stretch> in_use{}; // by kernels that may still be running

  Array<Word> words() const { return {bytes.base, bytes.size / word_size, bytes.has_data}; }
  ByteSpan flat_bytes(Stretch stretch) {
    return std::as_writable_bytes(std::span{flat}).subspan(stretch.first, stretch.size);
  }
};

/// One access of a thread block: a tile if it has one, else a list of indices.
struct Touch {
  Array<Word> array;
  std::optional<Region<Word>> tile{};
  std::vector<std::uint32_t> indices{};
  std::vector<Word> values{}; // what it must find, or what it writes
};

struct BlockPlan {
  std::optional<Touch> read;
  std::optional<Touch> write;
  bool atomic = false;
};

void require_equal(ByteView found, ByteView wanted, const char* reader, VirtAddr address) {
  if (std::memcmp(found.data(), wanted.data(), wanted.size()) != 0) {
    throw RunError({Status::wrong_output, "workload",
                    fmt::format("{} read bytes that the flat memory does not have", reader),
                    address.value});
  }
}

BlockTask follow(Block& block, const BlockPlan& plan) {
  std::vector<Word> found(plan.read ? plan.read->values.size() : 0);
  if (plan.read && plan.read->tile) {
    block.load(*plan.read->tile, found);
  } else if (plan.read) {
    block.gather(plan.read->array, plan.read->indices, found);
  }
  if (plan.write && plan.write->tile) {
    block.store(*plan.write->tile, plan.write->values);
  } else if (plan.write && plan.atomic) {
    block.atomic<std::plus<Word>>(plan.write->array, plan.write->indices, plan.write->values);
  } else if (plan.write) {
    block.scatter(plan.write->array, plan.write->indices, plan.write->values);
  }
  co_await Block::wait();
  if (plan.read && plan.read->array.has_data) {
    require_equal(std::as_bytes(std::span{found}), std::as_bytes(std::span{plan.read->values}),
                  "a kernel", plan.read->array.at(plan.read->indices.front()));
  }
}

class Program {
public:
  Program(Runtime& runtime, Count variant)
      : runtime_(runtime), dice_(runtime.random("program" + std::string(variant, '+'))) {}

  void run(Verifier& verifier) {
    for (Count steps = dice_.between(10, 50); steps > 0; --steps) {
      step();
    }
    synchronize();
    for (Allocation& allocation : allocations_) {
      read(allocation, {0, allocation.bytes.size});
      verifier.check("first word", allocation.words().part(0, 1),
                     [&](Count /*index*/) { return allocation.flat.front(); });
    }
  }

private:
  void step() {
    if (allocations_.size() < 2) {
      allocate();
      return;
    }
    if (runtime_.gpu_count() > 1) {
      runtime_.select_gpu(static_cast<unsigned>(dice_.below(runtime_.gpu_count())));
    }
    const auto chosen = any_allocation();
    const Stretch stretch = any_stretch(*chosen);
    const Array<std::byte> part = chosen->bytes.part(stretch.first, stretch.size);
    const Count roll = dice_.below(100);
    if (roll < 8) {
      allocate();
    } else if (roll < 13) {
      synchronize();
      runtime_.free(chosen->bytes);
      allocations_.erase(chosen);
    } else if (roll < 33) {
      write(*chosen, stretch);
    } else if (roll < 45) {
      read(*chosen, stretch);
    } else if (roll < 75) {
      launch(*any_allocation(), *chosen);
    } else if (roll < 84) {
      runtime_.advise(part,
                      dice_.pick({Advice::read_mostly, Advice::read_mostly, Advice::not_read_mostly,
                                  Advice::prefer_cpu, Advice::prefer_gpu, Advice::no_preference}));
    } else if (roll < 95) {
      runtime_.prefetch_async(part, dice_.pick({Processor::cpu, Processor::gpu}));
    } else {
      synchronize();
    }
  }

  void allocate() {
    const Bytes about = dice_.pick({8_KiB, 64_KiB, 64_KiB, 256_KiB, 256_KiB, 1_MiB, 3_MiB});
    const Count size = dice_.one_in(25) ? block_size.value : dice_.between(word_size, about.value);
    const Role role = dice_.pick({Role::payload, Role::steering});
    Allocation& allocation = allocations_.emplace_back(Allocation{
        runtime_.allocate<std::byte>(size, role), std::vector<Word>(divide_up(size, word_size))});
    if (!dice_.one_in(3)) {
      write(allocation, {0, size});
    }
  }

  void write(Allocation& to, Stretch stretch) {
    wait_for_kernels_on(to, stretch);
    const ByteSpan bytes = to.flat_bytes(stretch);
    // One word in each line is enough to tell any two writes apart, and far quicker than all.
    std::memset(bytes.data(), static_cast<int>(dice_.below(256)), bytes.size());
    for (Count offset = 0; offset + word_size <= bytes.size(); offset += 64) {
      const auto word = static_cast<Word>(dice_.word());
      std::memcpy(bytes.data() + offset, &word, word_size);
    }
    runtime_.write(to.bytes, stretch.first, bytes);
  }

  void read(Allocation& from, Stretch stretch) {
    wait_for_kernels_on(from, stretch);
    const auto found = std::make_unique_for_overwrite<std::byte[]>(stretch.size);
    runtime_.read(from.bytes, stretch.first, {found.get(), stretch.size});
    if (from.bytes.has_data) {
      require_equal({found.get(), stretch.size}, from.flat_bytes(stretch), "the host",
                    from.bytes.at(stretch.first));
    }
  }

  /// A stored value depends only on its place, and sums commute, so blocks may run in any order.
  void launch(Allocation& source, Allocation& target) {
    const Stretch from = any_words(source);
    const Stretch to = any_words(target);
    const bool writes = !dice_.one_in(4);
    const bool reads = !writes || ((&source != &target || !from.overlaps(to)) && !dice_.one_in(4));
    const bool atomic = dice_.one_in(3);
    const RandomStream values{dice_.word()};
    wait_for_other_gpus_on(source, from);
    wait_for_other_gpus_on(target, to);

    const auto plans = std::make_shared<std::vector<BlockPlan>>(dice_.between(1, 12));
    for (BlockPlan& plan : *plans) {
      if (reads) {
        Touch& touch = plan.read.emplace(any_touch(source, from, dice_.one_in(2)));
        for (const Count index : touch.indices) {
          touch.values.push_back(source.flat[index]);
        }
      }
      if (writes) {
        plan.atomic = atomic;
        Touch& touch = plan.write.emplace(any_touch(target, to, !atomic && dice_.one_in(2)));
        for (const Count index : touch.indices) {
          const Word value = touch.values.emplace_back(static_cast<Word>(values.word(index)));
          target.flat[index] = atomic ? target.flat[index] + value : value;
        }
      }
    }
    source.in_use.push_back(from);
    target.in_use.push_back(to);
    runtime_.launch({"random", plans->size(), dice_.pick<Count>({32, 256, 1024}),
                     [plans](Block& block) { return follow(block, plans->at(block.index())); }});
  }

  Touch any_touch(const Allocation& allocation, Stretch within, bool tiled) {
    Touch touch{allocation.words()};
    const Count first = within.first / word_size;
    const Count size = within.size / word_size;
    if (!tiled) {
      for (Count count = dice_.between(1, 16); count > 0; --count) {
        touch.indices.push_back(static_cast<std::uint32_t>(first + dice_.below(size)));
      }
      return touch;
    }
    const Count height = dice_.between(1, std::min<Count>(size, 6));
    const Count pitch = dice_.between(1, size / height);
    const Count width = dice_.between(1, std::min(pitch, dice_.one_in(8) ? Count{1500} : 40));
    const Count corner = first + dice_.between(0, size - (height - 1) * pitch - width);
    touch.tile = touch.array.tile(corner, width, height, pitch);
    for (Count i = 0; i < width * height; ++i) {
      touch.indices.push_back(static_cast<std::uint32_t>(corner + i / width * pitch + i % width));
    }
    return touch;
  }

  std::list<Allocation>::iterator any_allocation() {
    return std::next(allocations_.begin(), static_cast<long>(dice_.below(allocations_.size())));
  }

  Stretch any_part_of(Count whole) {
    if (dice_.one_in(5)) {
      return {0, whole};
    }
    const Count first = dice_.below(whole);
    return {first, dice_.between(1, std::min(whole - first, dice_.pick<Count>({9000, whole})))};
  }
  Stretch any_stretch(const Allocation& of) { return any_part_of(of.bytes.size); }
  Stretch any_words(const Allocation& of) {
    const Stretch words = any_part_of(of.words().size);
    return {words.first * word_size, words.size * word_size, runtime_.selected_gpu()};
  }

  /// The host goes ahead on other bytes, even those of a page that a kernel is using.
  void wait_for_kernels_on(const Allocation& allocation, Stretch stretch) {
    if (std::ranges::any_of(allocation.in_use,
                            [&](Stretch used) { return used.overlaps(stretch); })) {
      synchronize();
    }
  }

  void wait_for_other_gpus_on(const Allocation& allocation, Stretch stretch) {
    if (std::ranges::any_of(allocation.in_use, [&](Stretch used) {
          return used.gpu != stretch.gpu && used.overlaps(stretch);
        })) {
      synchronize();
    }
  }

  void synchronize() {
    runtime_.synchronize();
    for (Allocation& allocation : allocations_) {
      allocation.in_use.clear();
    }
  }

  Runtime& runtime_;
  Dice dice_;
  std::list<Allocation> allocations_;
};

class RandomProgram : public Workload {
public:
  explicit RandomProgram(const Config& config) : variant_(config[program_variant]) {}
  void run(Runtime& runtime, Verifier& verifier) override {
    Program{runtime, variant_}.run(verifier);
  }

private:
  Count variant_;
};

const Registered random_program_registered = workload_seam.add<RandomProgram>(
    random_program_model, "Random calls, checked against a flat memory.");

} // namespace
} // namespace laegis::test
