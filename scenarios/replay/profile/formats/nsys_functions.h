#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace laegis::nsys {

/// A function of CUDA's runtime or driver API.
struct Function {
  enum class Kind : std::uint8_t {
    launch,
    graph_launch,
    transfer, // a copy or a memset
    device_allocation,
    pinned_allocation,
    managed_allocation,
    release,
    device_wait,
    stream_wait,
    event_wait,
    event_record,
    stream_wait_event,
    begin_capture,
    end_capture,
    set_up, // creates the context if there is none yet
    query,  // starts the driver, but needs no context
    other
  };

  /// From a name as Nsight Systems prints it, such as "cuMemcpyHtoDAsync_v2_ptsz".
  explicit Function(std::string_view traced);

  bool allocates() const {
    return kind == Kind::device_allocation || kind == Kind::pinned_allocation ||
           kind == Kind::managed_allocation;
  }

  std::string name; // without suffixes
  Kind kind = Kind::other;
  bool asynchronous = false;
  bool polls = false;             // asks whether work is done, where its sibling would wait
  bool per_thread_stream = false; // its default stream is not the legacy one
};

} // namespace laegis::nsys
