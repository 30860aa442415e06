#include "platform/monitors/message_history.h"

#include <fmt/core.h>

#include <algorithm>

namespace laegis {
namespace {

constexpr std::size_t kept_control_messages = 4096;

std::uint64_t page_key(const CipherEvent& message) {
  return message.envelope.address->value | static_cast<std::uint64_t>(message.key.id.direction);
}

MessageHistory::End end_of(const CipherEvent& message) {
  return {message.envelope.nonce, message.key.id.generation};
}

KeyId stream_of(const CipherEvent& message) {
  return {message.key.id.purpose, message.key.id.direction, message.key.id.channel};
}

} // namespace

void MessageHistory::sealed(const CipherEvent& message) {
  if (message.envelope.address) {
    unopened_pages_[page_key(message)] = end_of(message);
    add_page(Step::sealed, message);
  } else {
    control_.try_emplace(stream_of(message), kept_control_messages)
        .first->second.push_back({message.trailer, end_of(message)});
  }
}

void MessageHistory::opened(const CipherEvent& message) {
  if (message.envelope.address) {
    unopened_pages_.erase(page_key(message));
    add_page(message.accepted ? Step::accepted : Step::rejected, message);
  }
}

void MessageHistory::commanded(const CommandEvent& event) {
  if (const auto* advance = std::get_if<cmd::AdvanceIv>(&event.command)) {
    if (const auto base = bases_.find(static_cast<BlockId>(advance->id)); base != bases_.end()) {
      events_of(base->second).push_back({event.time, Step::advanced});
    }
  } else if (std::holds_alternative<cmd::RotateBankKeys>(event.command) ||
             std::holds_alternative<cmd::RotateChannelKeys>(event.command)) {
    rotations_.push_back({event.time, Step::rotated});
  }
}

void MessageHistory::add_page(Step step, const CipherEvent& message) {
  const VirtAddr address = *message.envelope.address;
  const auto page = static_cast<std::uint16_t>(page_in_block(address));
  const Direction direction = message.key.id.direction;
  Events& events = events_of(address.align_down(block_size));
  if (!events.empty()) {
    Event& last = events.back();
    if (last.step == step && last.direction == direction && last.first_page + last.pages == page) {
      ++last.pages;
      return;
    }
  }
  events.push_back({message.time, step, direction, page, 1, end_of(message)});
  if (message.envelope.bank_id) {
    bases_[*message.envelope.bank_id] = address.align_down(block_size);
  }
}

MessageHistory::Events& MessageHistory::events_of(VirtAddr block) {
  return blocks_.try_emplace(block.value, kept_events).first->second;
}

std::optional<MessageHistory::End> MessageHistory::sender_of(const CipherEvent& message) const {
  if (message.envelope.address) {
    const auto found = unopened_pages_.find(page_key(message));
    return found != unopened_pages_.end() ? std::optional{found->second} : std::nullopt;
  }
  const auto stream = control_.find(stream_of(message));
  if (stream == control_.end()) {
    return std::nullopt;
  }
  // An intact tag says which message this really is; failing that, which it was meant to be.
  const auto& seals = stream->second;
  auto found = std::ranges::find(seals, message.trailer, &ControlSeal::tag);
  if (found == seals.end()) {
    found = std::ranges::find(seals, message.envelope.nonce,
                              [](const ControlSeal& seal) { return seal.end.nonce; });
  }
  return found != seals.end() ? std::optional{found->end} : std::nullopt;
}

MessageHistory::Timeline MessageHistory::events_near(VirtAddr address) const {
  const auto block = blocks_.find(address.align_down(block_size).value);
  if (block == blocks_.end()) {
    return {};
  }
  Timeline timeline;
  for (const Event& event : block->second) {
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
