#include "platform/audit/message_history.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

constexpr std::size_t kept_control_messages = 4096;

MessageHistory::NonceAndGeneration nonce_and_generation_of(const CipherEvent& message) {
  return {message.envelope.nonce, message.key.id.generation};
}

std::size_t direction_of(const CipherEvent& message) {
  return static_cast<std::size_t>(message.key.id.direction);
}

} // namespace

void MessageHistory::sealed(const CipherEvent& message) {
  if (!message.envelope.address) {
    auto& seals = control_[message.key.id.id_without_generation()];
    if (seals.capacity() == 0) {
      seals.set_capacity(kept_control_messages);
    }
    seals.push_back({message.trailer, nonce_and_generation_of(message)});
    return;
  }
  Block& block = add_page(Step::sealed, message);
  if (!message.envelope.withheld) {
    await_opening(block, message.key.id.direction, *message.envelope.address,
                  nonce_and_generation_of(message));
  }
}

void MessageHistory::released(const WithheldSeal& seal) {
  await_opening(block_at(seal.address), seal.key.direction, seal.address,
                {seal.nonce, seal.key.generation});
}

void MessageHistory::await_opening(Block& block, Direction direction, VirtAddr address,
                                   const NonceAndGeneration& end) {
  auto& unopened = block.unopened[static_cast<std::size_t>(direction)];
  if (!unopened) {
    unopened = std::make_unique_for_overwrite<Unopened>();
  }
  const Count page = page_in_block(address);
  unopened->pages.set(page);
  unopened->ends[page] = end;
}

void MessageHistory::opened(const CipherEvent& message) {
  if (!message.envelope.address) {
    return;
  }
  auto& unopened = add_page(message.accepted ? Step::accepted : Step::rejected, message)
                       .unopened[direction_of(message)];
  if (unopened) {
    unopened->pages.reset(page_in_block(*message.envelope.address));
    if (unopened->pages.none()) {
      unopened.reset();
    }
  }
}

void MessageHistory::on_command(const CommandEvent& event) {
  if (const auto* advance = std::get_if<cmd::AdvanceIv>(&event.command)) {
    if (const auto base = bases_.find(static_cast<BlockId>(advance->id)); base != bases_.end()) {
      block_at(base->second).events.push_back({event.time, Step::advanced});
    }
  } else if (std::holds_alternative<cmd::RotateBankKeys>(event.command) ||
             std::holds_alternative<cmd::RotateChannelKeys>(event.command)) {
    rotations_.push_back({event.time, Step::rotated});
  }
}

MessageHistory::Block& MessageHistory::add_page(Step step, const CipherEvent& message) {
  const VirtAddr address = *message.envelope.address;
  const auto page = static_cast<std::uint16_t>(page_in_block(address));
  const auto pages = static_cast<std::uint16_t>(divide_up(size_of(message.ciphertext), page_size));
  const Direction direction = message.key.id.direction;
  Block& block = block_at(address);
  Events& events = block.events;
  if (!events.empty()) {
    Event& last = events.back();
    if (last.step == step && last.direction == direction && last.first_page + last.pages == page) {
      last.pages = static_cast<std::uint16_t>(last.pages + pages);
      return block;
    }
  }
  events.push_back({message.time, step, direction, page, pages, nonce_and_generation_of(message)});
  if (message.envelope.bank_id) {
    bases_[*message.envelope.bank_id] = address.align_down(block_size);
  }
  return block;
}

MessageHistory::Block& MessageHistory::block_at(VirtAddr address) {
  Block& block = blocks_[address.align_down(block_size).value];
  if (block.events.capacity() == 0) {
    block.events.set_capacity(kept_events);
  }
  return block;
}

std::optional<MessageHistory::NonceAndGeneration>
MessageHistory::sender_of(const CipherEvent& message) const {
  if (const std::optional<VirtAddr>& address = message.envelope.address) {
    const Block* block = blocks_.find(address->align_down(block_size).value);
    const Unopened* unopened =
        block != nullptr ? block->unopened[direction_of(message)].get() : nullptr;
    const Count page = page_in_block(*address);
    return unopened != nullptr && unopened->pages.test(page) ? std::optional{unopened->ends[page]}
                                                             : std::nullopt;
  }
  const auto* stream = control_.find(message.key.id.id_without_generation());
  if (stream == nullptr) {
    return std::nullopt;
  }
  // An intact tag says which message this really is; failing that, which it was meant to be.
  const auto& seals = *stream;
  auto found = std::ranges::find(seals, message.trailer, &ControlSeal::tag);
  if (found == seals.end()) {
    found = std::ranges::find(seals, message.envelope.nonce,
                              [](const ControlSeal& seal) { return seal.end.nonce; });
  }
  return found != seals.end() ? std::optional{found->end} : std::nullopt;
}

MessageHistory::Timeline MessageHistory::events_near(VirtAddr address) const {
  const Block* block = blocks_.find(address.align_down(block_size).value);
  if (block == nullptr) {
    return {};
  }
  Timeline timeline;
  for (const Event& event : block->events) {
    constexpr std::array verbs{"sealed", "accepted", "rejected"};
    timeline.emplace_back(event.time,
                          event.step == Step::advanced
                              ? "the GPU advanced the block's RV"
                              : fmt::format("{} {} pages {}-{}, from nonce {}, key generation {}",
                                            verbs.at(static_cast<std::size_t>(event.step)),
                                            name_of(event.direction), event.first_page,
                                            event.first_page + event.pages - 1,
                                            to_hex(event.first.nonce), event.first.generation));
  }
  for (const Event& rotation : rotations_) {
    timeline.emplace_back(rotation.time, "the GPU rotated keys");
  }
  std::ranges::stable_sort(timeline, {}, &Timeline::value_type::first);
  return timeline;
}

} // namespace laegis
