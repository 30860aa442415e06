#pragma once

#include "scenarios/replay/profile/formats/profile.h"

#include <array>

namespace laegis::nsys {

/// What a programmer might do about CC's costs. A replay can try one, to see what it would gain.
enum class Change : std::uint8_t { none, pin_buffers, fuse_launches, use_graphs, idle_stream };

/// In that order.
inline constexpr std::array<std::string_view, 5> change_names{
    "none", "pin-buffers", "fuse-launches", "use-graphs", "idle-stream"};

inline bool applies(Change change, const Call& call) {
  return ((call.open_to >> static_cast<unsigned>(change)) & 1U) != 0;
}

/// Marks each call with the changes that apply to it.
void find_changes(std::span<Call> calls);

/// The names of those that apply to any call.
std::vector<std::string> possible_changes(std::span<const Call> calls);

/// Such as "pinned upload of 39.6 MB".
std::string describe(const Copy& copy);

/// The commonest copies or kernels that the change applies to.
std::string describe_changed(std::span<const Call> calls, Change change);

} // namespace laegis::nsys
