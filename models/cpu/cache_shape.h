#pragma once

#include "models/base/config/config.h"
#include "models/base/util/lru_sets.h"

namespace laegis {

/// Of a table whose number of entries comes from the key `size`.
inline CacheShape shape_of(const Config& config, Count entries, std::string_view size,
                           const Param<Count>& ways) {
  if (entries % config[ways] != 0) {
    config.refuse(ways.key(), "must divide the number of entries, which " + std::string{size} +
                                  " makes " + std::to_string(entries));
  }
  return {entries / config[ways], config[ways]};
}

/// Of a cache of lines.
inline CacheShape shape_of(const Config& config, const Param<Bytes>& size, Bytes line,
                           const Param<Count>& ways) {
  if (config[size] % line != 0_B) {
    config.refuse(size.key(), "must be a multiple of " + to_text(line));
  }
  return shape_of(config, config[size] / line, size.key(), ways);
}

} // namespace laegis
