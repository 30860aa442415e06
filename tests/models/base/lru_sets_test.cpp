#include "models/base/util/lru_sets.h"
#include "tests/support/catch.h"

#include <list>
#include <random>

namespace laegis::test {
namespace {

TEST_CASE("LruSets agrees with a list for each set in the order of use") {
  const auto shape =
      GENERATE(CacheShape{1, 1}, CacheShape{1, 32}, CacheShape{8, 1}, CacheShape{5, 4});
  const auto stride = GENERATE(Count{1}, Count{1} << 20);
  LruSets<Count> table{shape};
  std::vector<std::list<std::pair<Count, Count>>> sets(shape.sets); // newest first
  std::mt19937_64 random{1};
  Count disagreements = 0;
  const auto expect = [&](bool agrees) { disagreements += agrees ? 0 : 1; };
  for (Count stamp = 1; stamp < 5000; ++stamp) {
    const Count key = random() % (2 * shape.sets * shape.ways) * stride;
    auto& set = sets[key % shape.sets];
    const auto has_key = [&](const auto& each) { return each.first == key; };
    const auto found = std::ranges::find_if(set, has_key);
    const Count* peeked = table.find(key);
    expect(found == set.end() ? peeked == nullptr : peeked != nullptr && *peeked == found->second);

    const Count action = random() % 16;
    if (action == 0) {
      table.erase(key);
      set.remove_if(has_key);
    } else if (action > 3 && found != set.end()) {
      expect(table.use(key).hit);
      set.splice(set.begin(), set, found);
    } else { // which may give the key a second entry
      const auto [entry, hit, evicted] = action > 3 ? table.use(key) : table.insert(key);
      expect(!hit && entry == 0 && evicted.has_value() == (set.size() == shape.ways));
      if (evicted) {
        expect(set.back() == std::pair{evicted->key, evicted->entry});
        set.pop_back();
      }
      entry = stamp;
      set.emplace_front(key, stamp);
    }
  }
  CHECK(disagreements == 0);
}

} // namespace
} // namespace laegis::test
