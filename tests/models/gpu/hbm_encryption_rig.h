#pragma once

#include "models/gpu/encryption/hbm_encryption.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {

struct FlatHbm : Memory {
  static constexpr Bytes memory_size = 6_MiB;

  using Memory::Memory;
  TargetPort& port() override { return cells.port; }
  Bytes size() const override { return memory_size; }

  FakeMemory cells{memory_size, 100ns};
};

/// An encryption unit in front of a flat HBM, at 1 GHz.
struct HbmEncryptionRig : Bench {
  HbmEncryptionRig(const std::string& model, const Settings& settings)
      : Bench(with_model(model, settings)) {
    sm.connect(unit->accesses);
  }

  static Settings with_model(const std::string& model, Settings settings) {
    settings.push_back({"gpu.memory_encryption.model", model});
    settings.push_back({"gpu.clock", "1GHz"});
    return settings;
  }

  /// Makes the accesses of `issue`, with each virtual address as its own physical one.
  struct Cost {
    double ns = 0;
    Count operations = 0;
    bool holds_up = false;
  };
  Cost kernel(const std::function<void(Block&)>& issue) {
    Block block;
    issue(block);
    Cost cost;
    for (const Access& access : block.accesses()) {
      const std::vector extents = extents_of(access);
      MemoryAccess request{access, extents};
      cost.ns = in_ns(sm.call(request, global_time()) - global_time());
      cost.operations += request.operations;
      cost.holds_up = request.holds_up;
    }
    return cost;
  }

  static std::vector<Extent> extents_of(const Access& access) {
    std::vector<Extent> extents;
    for (Count row = 0; row < access.rows; ++row) {
      for (Bytes done; done < access.row_size; done += extents.back().size) {
        const VirtAddr address = access.row(row) + done;
        extents.push_back({address.value, within_page(address, access.row_size - done),
                           access.buffer + (access.row_size * row + done).value});
      }
    }
    return extents;
  }

  FlatHbm hbm{"hbm", context};
  std::unique_ptr<HbmEncryption> unit =
      hbm_encryption_seam.make(context.config, "unit", context, hbm);
  Commander front_end{unit->orders};
  Tester engine{unit->port()};
  Caller<MemoryAccess> sm{"sm"};
};

using Word = std::uint32_t;

/// One random access, to the unit and to a plain copy of the array.
inline void access_at_random(HbmEncryptionRig& rig, const Array<Word>& array,
                             std::vector<Word>& plain, std::mt19937& random) {
  const auto below = [&](Count limit) { return random() % limit; };
  const Count width = 1 + below(11);
  const Count height = 1 + below(4);
  const Count pitch = width + below(3);
  const Count first = array.size / 2 - 40 + below(60);
  const bool indexed = below(2) == 0;
  std::vector<Word> indices;
  std::vector<Word> values;
  for (Count i = 0; i < width * height; ++i) {
    indices.push_back(
        static_cast<Word>(first + (indexed ? below(9) : i / width * pitch + i % width)));
    values.push_back(static_cast<Word>(random()));
  }
  const Region<Word> tile = array.tile(first, width, height, pitch);
  const Count kind = below(3);
  rig.kernel([&](Block& block) {
    if (kind == 0) {
      indexed ? block.gather(array, indices, values) : block.load(tile, values);
    } else if (kind == 1) {
      indexed ? block.scatter(array, indices, values) : block.store(tile, values);
    } else {
      block.atomic<std::plus<>>(array, indices, values);
    }
  });
  for (std::size_t i = 0; i < indices.size(); ++i) {
    Word& element = plain.at(indices[i] * array.stride.value / sizeof(Word));
    element = kind == 0 ? element : values[i] + (kind == 2 ? element : 0);
    REQUIRE((kind != 0 || values[i] == element));
  }
}

} // namespace laegis::test
