// Random programs of the explicit path. The flat memory takes each call at once, so a program
// orders its conflicting accesses, with no more synchronisation than CUDA would ask for.
#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"
#include "tests/platform/runs.h"
#include "tests/support/dice.h"

#include <list>

namespace laegis::test::random_streams {
namespace {

using enum MemoryKind;
using Flat = std::vector<unsigned char>;
using View = Array<unsigned char>;

struct Allocation {
  MemoryKind residence;
  Role role;
  View array;
  Flat flat;
};

struct Stretch {
  Allocation* of;
  Count first;
  Count size;

  View view() const { return of->array.part(first, size); }
  std::span<unsigned char> flat() const { return {of->flat.data() + first, size}; }
  bool overlaps(const Stretch& other) const {
    return of == other.of && first < other.first + other.size && other.first < first + size;
  }
};

/// An access that may still be under way.
struct Use {
  Stretch stretch;
  bool writes;
  Count stream;
  std::set<Count> precedes; // the streams whose later work waits for it
};

void require_equal(const Flat& found, const unsigned char* wanted, View view, const char* reader) {
  if (view.has_data && std::memcmp(found.data(), wanted, found.size()) != 0) {
    throw RunError({Status::wrong_output, reader, "read bytes that the flat memory does not have",
                    view.base.value});
  }
}

constexpr Count bytes_per_block = 10'000;

BlockTask move_bytes(Block& block, View to, View from, const Flat& wanted, Time delay) {
  const Count first = block.index() * bytes_per_block;
  Flat bytes(std::min(bytes_per_block, to.size - first));
  block.pause(delay);
  block.load(from.slice(first, bytes.size()), bytes);
  co_await Block::wait();
  require_equal(bytes, &wanted[first], from, "a kernel");
  block.pause(delay);
  block.store(to.slice(first, bytes.size()), bytes);
  co_await Block::wait();
}

class Program {
public:
  explicit Program(Runtime& runtime) : runtime_(runtime), dice_(runtime.random("program")) {
    for (Count more = dice_.below(5); more > 0; --more) {
      streams_.push_back(runtime.create_stream());
    }
  }

  void run(Verifier& verifier) {
    for (Count steps = dice_.between(15, 70); steps > 0; --steps) {
      step();
    }
    for (Allocation& each : allocations_) {
      Stretch whole{&each, 0, each.array.size};
      if (each.residence == device) {
        Allocation landing = make(pageable, each.role, whole.size);
        copy({&landing, 0, whole.size}, whole, true);
        read({&landing, 0, whole.size});
        runtime_.free(landing.array);
      } else {
        read(whole);
        verifier.check("first byte", each.array.part(0, 1), [&](Count) { return each.flat[0]; });
      }
    }
  }

private:
  void step() {
    const MemoryKind host = dice_.pick({pinned, pageable});
    const MemoryKind visible = dice_.pick({pinned, pageable, managed});
    const Count roll = dice_.below(100);
    if (roll < 4) {
      allocate(dice_.pick({device, pinned, pageable, managed, managed}));
    } else if (roll < 8 && !allocations_.empty()) {
      const auto doomed =
          std::next(allocations_.begin(), static_cast<long>(dice_.below(allocations_.size())));
      runtime_.free(doomed->array); // which waits for everything
      uses_.clear();
      copies_.clear();
      allocations_.erase(doomed);
    } else if (roll < 20) {
      write(any_stretch(any(visible)));
    } else if (roll < 28) {
      read(any_stretch(any(visible)));
    } else if (roll < 31) {
      repeat_copies();
    } else if (roll < 50) {
      move(device, host);
    } else if (roll < 66) {
      move(host, device);
    } else if (roll < 84) {
      const MemoryKind to = dice_.pick({device, managed});
      move(to, dice_.pick({device, managed}));
    } else if (roll < 94) { // time for helpers to seal ahead, and for copies to queue up
      runtime_.launch(workloads::timed_kernel("pause", 300us), any_stream());
      runtime_.work(dice_.pick<Time>({0us, 20us, 250us}));
    } else if (roll < 97) {
      const View part = any_stretch(any(managed)).view();
      runtime_.prefetch_async(part, dice_.pick({Processor::cpu, Processor::gpu}));
    } else {
      wait_for(any_stream());
    }
  }

  Allocation make(MemoryKind memory_kind, Role role, Count size) {
    return {memory_kind, role, runtime_.allocate<unsigned char>(memory_kind, size, role),
            Flat(size)};
  }

  Allocation& allocate(MemoryKind memory_kind) {
    const Count about = dice_.pick<Count>({9000, 70'000, 300'000});
    const Count size = dice_.between(1, about) + (dice_.one_in(8) ? block_size.value : 0);
    const Role role = dice_.one_in(6) ? Role::steering : Role::payload;
    Allocation& made = allocations_.emplace_back(make(memory_kind, role, size));
    if (memory_kind != device && !dice_.one_in(4)) {
      write({&made, 0, size});
    }
    return made;
  }

  void write(const Stretch& to) {
    order(to, true, std::nullopt);
    const std::span bytes = to.flat();
    std::memset(bytes.data(), static_cast<int>(dice_.below(256)), bytes.size());
    for (Count offset = 0; offset < bytes.size(); offset += 251) {
      bytes[offset] = static_cast<unsigned char>(dice_.word());
    }
    runtime_.write(to.of->array, to.first, bytes);
  }

  void read(const Stretch& from) {
    order(from, false, std::nullopt);
    Flat found(from.size);
    runtime_.read(from.of->array, from.first, found);
    require_equal(found, from.flat().data(), from.view(), "the host");
  }

  /// By a copy if one side is the host's, and else by a kernel.
  void move(MemoryKind destination, MemoryKind source) {
    Allocation& target = any(destination);
    Allocation& origin = any(source);
    const Count most = std::min(target.array.size, origin.array.size);
    const Count size = dice_.one_in(3) ? most : any_size(most);
    const Stretch to = place(target, size);
    const Stretch from = place(origin, size);
    if (to.overlaps(from) || (target.role == Role::steering && origin.role == Role::payload)) {
      return;
    }
    if (destination == managed || source == managed || destination == source) {
      launch(to, from);
    } else {
      copy(to, from, dice_.one_in(4));
      copies_.emplace_back(to, from);
    }
  }

  /// A loop that a predictor can learn, and that now and then proves it wrong.
  void repeat_copies() {
    const std::span loop = std::span{copies_}.last(std::min<Count>(copies_.size(), 4));
    for (Count rounds = dice_.between(2, 4); rounds > 0; --rounds) {
      for (const auto& [to, from] : loop) {
        runtime_.work(dice_.pick<Time>({0us, 100us}));
        if (from.of->residence != device && dice_.one_in(8)) {
          write(any_stretch(*from.of));
        }
        if (!dice_.one_in(6)) {
          copy(to, from, dice_.one_in(4));
        }
      }
    }
  }

  void copy(const Stretch& to, const Stretch& from, bool blocking) {
    const Stream stream = queue(to, from);
    if (blocking) {
      runtime_.copy(to.view(), from.view(), stream);
      completed(stream);
    } else {
      runtime_.copy_async(to.view(), from.view(), stream);
    }
  }

  void launch(const Stretch& to, const Stretch& from) {
    const Stream stream = queue(to, from);
    const auto body = [to = to.view(), from = from.view(),
                       wanted = Flat(from.flat().begin(), from.flat().end()),
                       delay = dice_.pick<Time>({0us, 50us})](Block& block) {
      return move_bytes(block, to, from, wanted, delay);
    };
    runtime_.launch({"move", divide_up(to.size, bytes_per_block), 256, body, {from.view().base}},
                    stream);
  }

  /// Chooses a stream for a move, makes it safe there, and applies it to the flat memory.
  Stream queue(const Stretch& to, const Stretch& from) {
    const Stream stream = any_stream();
    order(from, false, stream);
    order(to, true, stream);
    for (const Stretch* each : {&from, &to}) {
      if (each->of->residence != pageable) { // a call is done with that when it returns
        uses_.push_back({*each, each == &to, stream.index, {stream.index}});
      }
    }
    std::memcpy(to.flat().data(), from.flat().data(), to.size);
    return stream;
  }

  /// Puts an access of a stream, or of the host, after all that conflict with it.
  void order(const Stretch& stretch, bool writes, std::optional<Stream> stream) {
    const auto conflicts = [&](const Use& use) {
      return (writes || use.writes) && use.stretch.overlaps(stretch) &&
             !(stream && use.precedes.contains(stream->index));
    };
    for (auto use = std::ranges::find_if(uses_, conflicts); use != uses_.end();
         use = std::ranges::find_if(uses_, conflicts)) {
      const Stream other{use->stream};
      if (!stream || dice_.one_in(5)) {
        wait_for(other);
        continue;
      }
      runtime_.stream_wait_event(*stream, runtime_.record(other));
      for (Use& each : uses_) {
        if (each.precedes.contains(other.index)) {
          each.precedes.insert(stream->index);
        }
      }
    }
  }

  void wait_for(Stream stream) {
    switch (dice_.below(5)) {
    case 0: runtime_.synchronize(); break;
    case 1: runtime_.synchronize(runtime_.record(stream)); break;
    default: runtime_.synchronize(stream);
    }
    completed(stream);
  }

  void completed(Stream stream) {
    std::erase_if(uses_, [&](const Use& use) { return use.precedes.contains(stream.index); });
  }

  Allocation& any(MemoryKind memory_kind) {
    std::vector<Allocation*> found;
    for (Allocation& each : allocations_) {
      if (each.residence == memory_kind) {
        found.push_back(&each);
      }
    }
    return found.empty() ? allocate(memory_kind) : *found[dice_.below(found.size())];
  }
  Stream any_stream() { return streams_[dice_.below(streams_.size())]; }
  Count any_size(Count most) {
    return dice_.between(1, std::min(most, dice_.pick<Count>({70, 9000, 300'000, 300'000})));
  }
  Stretch any_stretch(Allocation& of) { return place(of, any_size(of.array.size)); }

  /// Often at the end, which in a large allocation is near a block boundary.
  Stretch place(Allocation& of, Count size) {
    const Count last = of.array.size - size;
    const Count first =
        dice_.between(last - std::min(last, dice_.pick<Count>({last, 90'000})), last);
    return {&of, first - first % dice_.pick<Count>({1, 1, page_size.value}), size};
  }

  Runtime& runtime_;
  Dice dice_;
  std::vector<Stream> streams_{Stream{}};
  std::list<Allocation> allocations_;
  std::vector<Use> uses_;
  std::vector<std::pair<Stretch, Stretch>> copies_; // to and from, since the last free
};

class RandomStreams : public Workload {
public:
  explicit RandomStreams(const Config& /*config*/) {}
  void run(Runtime& runtime, Verifier& verifier) override { Program{runtime}.run(verifier); }
};

const Registered random_streams_test_registered = workload_seam.add<RandomStreams>(
    workload_seam.model("test-random-streams"), "Random copies, checked against a flat memory.");

Sets random_machine(Count seed) {
  Dice dice{seed};
  const std::vector<std::string> schemes = shipped_names(ShippedCategory::schemes);
  Sets sets{"workload.model=test-random-streams", "seed=" + std::to_string(seed),
            "scheme=" + schemes[seed % schemes.size()],
            dice.pick({"preset=isca26", "preset=h100"})};
  const Config config = Scenario{"", sets}.resolve().config;
  const auto choose = [&](const std::string& key, std::initializer_list<const char*> values) {
    if (const std::string value = dice.pick(values); config.entries().contains(key)) {
      sets.push_back(key + "=" + value);
    }
  };
  choose("quantum", {"0ns", "5us", "100us", "1ms"});
  choose("cpu.cores", {"1", "2", "32"});
  choose("cpu.cipher.model", {"software", "software", "threads", "hardware"});
  choose("gpu.sm.count", {"1", "80"});
  choose("gpu.stream_channels", {"1", "2", "8"});
  choose("gpu.copy_engine.count", {"1", "2", "3"});
  choose("gpu.copy_engine.window", {"1", "32"});
  choose("runtime.copy.chunk", {"4KiB", "16KiB", "128KiB", "2MiB"});
  choose("runtime.copy.buffers", {"1", "2", "8", "40"});
  choose("runtime.copy.smallest_swap", {"1B", "1B", "8KiB"});
  choose("runtime.copy.helpers", {"1", "3"});
  choose("runtime.copy.nop_worth", {"0B", "0B", "64KiB"});
  choose("runtime.copy.pool", {"32KiB", "64MiB", "64MiB"});
  choose("runtime.copy.spare_swaps", {"0", "2"});
  choose("driver.preencrypt.during_copies", {"true", "false"});
  choose("driver.launch_queue", {"32", "1024"});
  choose("driver.memory_limit", {"4MiB", "4MiB", "100%"});
  choose("driver.eviction.model", {"lru", "fifo", "random"});
  choose("driver.charge_control_cipher", {"true", "false"});
  choose("driver.transfer.pages_per_key", {"512", "2147483648"});
  choose("driver.transfer.staging_pool", {"12KiB", "256KiB", "64MiB", "64MiB"});
  choose("driver.transfer.shared_decryption", {"true", "false"});
  choose("driver.preencrypt.helpers", {"1", "3"});
  choose("driver.preencrypt.run_pages", {"1", "16", "512"});
  choose("gpu.iv_cache.entries", {"1", "16"});
  choose("gpu.iv_store.headroom", {"0", "0", "1", "3"});
  if (std::ranges::count(sets, "driver.transfer.staging_pool=12KiB") +
          std::ranges::count(sets, "driver.transfer.staging_pool=256KiB") ==
      0) {
    choose("driver.transfer.unit", {"4KiB", "4KiB", "8KiB", "64KiB", "2MiB"});
  }
  return sets;
}

void check_books(const Json& result) {
  for (const char* finding : {"nonce_reuses", "plaintext_leaks", "rejected"}) {
    CHECK(result.at("audit").at(finding) == 0);
  }
  const auto part = [&](const char* name) {
    return result.at("four_parts").at(name).get<double>();
  };
  CHECK((1 - part("alpha")) * part("copies_ns") + part("launch_ns") +
            (1 - part("beta")) * part("execution_ns") + part("other_ns") ==
        Approx(result.at("time_ns").get<double>()).epsilon(1e-5).margin(4)); // each is rounded
}

// LAEGIS_PROGRAMS=N runs more, and LAEGIS_FIRST_PROGRAM=SEED starts elsewhere.
TEST_CASE("Random streams of copies and kernels on random machines agree with a flat memory") {
  constexpr Count usual_programs = 120;
  const Count first = from_environment("LAEGIS_FIRST_PROGRAM", 1);
  const Count programs = from_environment("LAEGIS_PROGRAMS", usual_programs);
  std::map<std::string, Count> totals;
  for (Count seed = first; seed < first + programs; ++seed) {
    const Sets sets = random_machine(seed);
    CAPTURE(seed, sets);
    const Json result = run(sets);
    INFO(result.at("message"));
    CHECK(result.at("status") == "ok");
    check_books(result);
    if (Dice{~seed}.one_in(3)) {
      const Json timing = run(sets + Sets{"data=timing"});
      for (const char* field : {"message", "time_ns", "four_parts", "counters", "audit"}) {
        CHECK(Json::diff(result.at(field), timing.at(field)).dump() == "[]");
      }
    }
    for (const auto& [name, value] : result.at("counters").items()) {
      totals[name] += value.get<Count>();
    }
  }

  // Programs that never reached the hard cases would prove nothing about them.
  for (const char* name :
       {"runtime.copies", "driver.evictions", "driver.key_rotations", "driver.preencrypted_used",
        "driver.preencrypted_wasted", "runtime.speculation.pages_used",
        "runtime.speculation.pages_discarded", "runtime.speculation.nops"}) {
    CAPTURE(name);
    CHECK((programs < usual_programs || totals[name] > 0));
  }
}

} // namespace
} // namespace laegis::test::random_streams
