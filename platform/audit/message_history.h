#pragma once

#include "models/base/util/page_mask.h"
#include "models/sim/probes.h"

#include <boost/circular_buffer.hpp>

#include <string>
#include <unordered_map>

namespace laegis {

/// What the cipher engines and the front end did lately, kept to explain a failure.
class MessageHistory {
public:
  /// What one end of the link sealed or opened a message under.
  struct NonceAndGeneration {
    Nonce nonce;
    Count generation;
  };
  using Timeline = std::vector<std::pair<Time, std::string>>;

  void sealed(const CipherEvent& message);
  void released(const WithheldSeal& seal);
  void opened(const CipherEvent& message);
  void on_command(const CommandEvent& event);

  /// How the message that a receiver has in its hands was sealed, if that is known.
  std::optional<NonceAndGeneration> sender_of(const CipherEvent& message) const;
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
    NonceAndGeneration first{};
  };
  struct ControlSeal {
    Tag tag;
    NonceAndGeneration end;
  };
  static constexpr std::size_t kept_events = 12;
  using Events = boost::circular_buffer<Event>;

  /// The pages of a block that have been sealed in one direction and not opened.
  struct Unopened {
    PageMask pages;
    std::array<NonceAndGeneration, pages_per_block> ends;
  };
  struct Block {
    Events events;
    std::array<std::unique_ptr<Unopened>, 2> unopened; // by direction; null if there are none
  };

  static void await_opening(Block& block, Direction direction, VirtAddr address,
                            const NonceAndGeneration& end);
  Block& add_page(Step step, const CipherEvent& message);
  Block& block_at(VirtAddr address);

  FlatMap<Block> blocks_;
  std::unordered_map<BlockId, VirtAddr> bases_;
  Events rotations_{2};
  FlatMap<boost::circular_buffer<ControlSeal>> control_; // by id_without_generation
};

} // namespace laegis
