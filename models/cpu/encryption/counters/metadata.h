#pragma once

#include "models/abi/keys.h"
#include "models/tlm/sockets.h"

namespace laegis::counters {

/// The top of the memory, where an engine keeps its tables. Their values stay in the model, so the
/// lines that move here take their time and carry zeros.
class Metadata {
public:
  Metadata(Initiator& memory, Bytes memory_size) : memory_(memory), end_{memory_size.value} {}

  Bytes reserved() const { return reserved_; }
  HostAddr reserve(Bytes size) {
    reserved_ += round_up(size, page_size);
    return {end_.value - reserved_.value};
  }

  Time read_line(HostAddr address, Time at) {
    std::array<std::byte, line_size.value> line{};
    return memory_.read(address.align_down(line_size).value, line, at, {Requester::trust_domain})
        .done;
  }
  Time write(HostAddr address, Bytes size, Time at) {
    return memory_.write(address.value, ByteView{zero_page}.first(size.value), at,
                         {Requester::trust_domain, Content::zeros});
  }

private:
  Initiator& memory_;
  HostAddr end_;
  Bytes reserved_ = end_.offset_in(page_size);
};

} // namespace laegis::counters
