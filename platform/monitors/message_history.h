#pragma once

#include "models/abi/probes.h"

#include <boost/circular_buffer.hpp>

#include <string>
#include <unordered_map>

namespace laegis {

/// What the cipher engines and the front end did lately, kept to explain a failure.
class MessageHistory {
public:
  /// What one end of the link sealed or opened a message under.
  struct End {
    Nonce nonce;
    Count generation;
  };
  using Timeline = std::vector<std::pair<Time, std::string>>;

  void sealed(const CipherEvent& message);
  void opened(const CipherEvent& message);
  void commanded(const CommandEvent& event);

  /// How the message that a receiver has in its hands was sealed, if that is known.
  std::optional<End> sender_of(const CipherEvent& message) const;
  /// The last events of the block that holds `address`, oldest first.
  Timeline events_near(VirtAddr address) const;

private:
  enum class Step : std::uint8_t { sealed, accepted, rejected, advanced, rotated };
  /// Pages of one block, one after another.
  struct Event {
    Time time;
    Step step;
    Direction direction = Direction::h2d;
    std::uint16_t first_page = 0;
    std::uint16_t pages = 0;
    End first{};
  };
  struct ControlSeal {
    Tag tag;
    End end;
  };
  static constexpr std::size_t kept_events = 12;
  using Events = boost::circular_buffer<Event>;

  void add_page(Step step, const CipherEvent& message);
  Events& events_of(VirtAddr block);

  std::unordered_map<std::uint64_t, Events> blocks_;
  std::unordered_map<BlockId, VirtAddr> bases_;
  Events rotations_{2};
  std::unordered_map<std::uint64_t, End> unopened_pages_;
  std::map<KeyId, boost::circular_buffer<ControlSeal>> control_;
};

} // namespace laegis
