#pragma once

#include "platform/cuda/simt/lanes.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace laegis::cuda {

/// Lanes of a warp that are at the same instruction.
struct Path {
  enum class State : std::uint8_t {
    ready,
    yielded,    // it polls memory, perhaps for another path
    converging, // at a shuffle or a vote that names other lanes
    at_barrier
  };

  std::uint32_t next;
  LaneMask lanes;
  State state = State::ready;
};

/// The paths of a warp that are not running.
class ParkedPaths {
public:
  bool empty() const { return paths_.empty(); }
  void clear() { paths_.clear(); }
  void park(Path path) { paths_.push_back(path); }
  std::span<Path> all() { return paths_; }

  LaneMask lanes_that_are(Path::State state) const {
    LaneMask lanes = 0;
    for (const Path& path : paths_) {
      lanes |= path.state == state ? path.lanes : 0;
    }
    return lanes;
  }
  void release(Path::State state) {
    for (Path& path : paths_) {
      path.state = path.state == state ? Path::State::ready : path.state;
    }
  }

  /// All the ready lanes that are furthest behind, so that those that diverged meet again.
  std::optional<Path> take_next() {
    Path taken{UINT32_MAX, 0};
    for (const Path& path : paths_) {
      if (path.state == Path::State::ready && path.next <= taken.next) {
        taken = {path.next, path.lanes | (path.next == taken.next ? taken.lanes : 0)};
      }
    }
    std::erase_if(paths_, [&](const Path& path) { return (path.lanes & taken.lanes) != 0; });
    return taken.lanes != 0 ? std::optional{taken} : std::nullopt;
  }

private:
  std::vector<Path> paths_;
};

} // namespace laegis::cuda
