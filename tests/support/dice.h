#pragma once

#include "models/base/util/random.h"
#include "models/base/util/units.h"

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace laegis::test {

inline Count from_environment(const char* name, Count fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

/// Seeded choices that are the same with every standard library.
class Dice {
public:
  explicit Dice(RandomStream stream) : stream_(stream) {}
  explicit Dice(Count seed) : stream_(scramble(seed)) {}

  Count word() { return stream_.word(++draws_); }
  Count below(Count limit) { return word() % limit; }
  Count between(Count least, Count most) { return least + below(most - least + 1); }
  bool one_in(Count odds) { return below(odds) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  RandomStream stream_;
  Count draws_ = 0;
};

} // namespace laegis::test
