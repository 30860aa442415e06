#include "models/cxl/link_direction.h"

namespace laegis::cxl {
namespace {

const Param<Rate> bandwidth{model,
                            "cpu.memory.link.bandwidth",
                            "64GB/s",
                            {"100MB/s", "100TB/s"},
                            "Raw rate of each direction: 4GB/s for each lane at 32 GT/s."};
const Param<Time> round_trip{model,
                             "cpu.memory.link.round_trip",
                             "70ns",
                             {"0ns", "1ms"},
                             "What the ports and the flight add to an access, there and back."};

struct Header {
  HostAddr line;
  Count data_slots;
};
static_assert(sizeof(Header) == slot_size.value);

std::string counter_name(Direction direction, std::string_view what) {
  return "cpu.memory.link." + std::string{name_of(direction)} + "." + std::string{what};
}

} // namespace

LinkDirection::LinkDirection(Context& context, Direction direction)
    : rate_(context.config[bandwidth]), flight_(context.config[round_trip] / 2),
      slots_(context.stats.counter(counter_name(direction, "slots"))),
      wire_(context.stats.timer(counter_name(direction, "busy_ns"))), ide_(context, direction),
      message_{direction} {}

LinkDirection::Arrival LinkDirection::send(HostAddr address, Bytes size, ByteView data,
                                           BurstTimes ready) {
  const Lines lines{address, size};
  message_.lines = lines.count;
  message_.has_data = !data.empty();
  message_.slots = lines.count * (message_.has_data ? 1 + slots_per_line : 1);
  const Count mac_slots = ide_.frame(message_);
  const Count slots = message_.slots + mac_slots;
  slots_ += slots;

  const Time duration = Bytes{flit_size.value / slots_per_flit} * slots / rate_;
  const BurstTimes sent =
      exit_times(ready, lines.count, duration, wire_.book(ready.first, duration));
  return {ide_.release(message_, {sent.first + flight_, sent.last + flight_}),
          ide_.enciphers() || tap_ ? carry(lines, address - lines.first, data) : data};
}

ByteView LinkDirection::carry(const Lines& lines, Bytes offset, ByteView data) {
  std::vector<std::byte>& bytes = message_.bytes;
  const Bytes size = slot_size * message_.slots;
  bytes.assign(size.value, std::byte{});
  auto next = bytes.begin();
  for (Count line = 0; line < lines.count; ++line) {
    const Header header{lines.first + line_size * line, data.empty() ? 0 : slots_per_line};
    next = std::ranges::copy(bytes_of(header), next).out;
  }
  const Bytes start = data.empty() ? 0_B : slot_size * lines.count + offset;
  std::ranges::copy(data, ByteSpan{bytes}.subspan(start.value).begin());

  ide_.seal(message_);
  if (tap_) {
    tap_(message_);
  }
  ide_.open(message_);
  bytes.resize(size.value); // what never arrived reads as zeros
  return ByteView{bytes}.subspan(start.value, data.size());
}

} // namespace laegis::cxl
