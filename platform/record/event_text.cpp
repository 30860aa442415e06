#include "platform/record/event_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace laegis {
namespace {

template <class... Choices>
bool is_any_of(std::string_view name, Choices... choices) {
  return ((name == choices) || ...);
}

std::string register_value(std::string_view name, std::uint64_t value) {
  if (is_any_of(name, reg::fault_put.name, reg::fault_get.name)) {
    const std::string_view flag = name == reg::fault_put.name ? "overflow" : "clear_overflow";
    return fmt::format("{:#x} (index={} {}={})", value, reg::fault_index.get(value), flag,
                       reg::fault_overflow.get(value));
  }
  if (is_any_of(name, reg::page_directory.name, reg::fault_ring.name, reg::channel_ring.name)) {
    return fmt::format("{:#x}", value);
  }
  return std::to_string(value);
}

std::string field_value(std::string_view name, std::uint64_t value) {
  if (name == "iv" && value == cmd::channel_counter) {
    return "counter";
  }
  if (is_any_of(name, "host", "gpu", "address", "trailers", "size", "first", "step")) {
    return fmt::format("{:#x}", value);
  }
  return std::to_string(value);
}

} // namespace

// The name comes from the offset, which is all that the GPU sees.
std::string text_of(const RegisterAccess& access) {
  const std::string_view verb = access.is_write ? "write" : "read";
  std::uint64_t offset = access.reg.offset;
  std::string channel;
  if (offset >= reg::channel_base && Bytes{offset - reg::channel_base} < reg::window) {
    const Bytes inside{offset - reg::channel_base};
    channel = fmt::format("[{}]", inside / reg::channel_stride);
    offset = reg::channel_base + (inside % reg::channel_stride).value;
  }
  const auto* known = std::ranges::find(reg::all, offset, &Register::offset);
  if (known == reg::all.end()) {
    return fmt::format("{} {}@{:#x} = {:#x}", verb, access.reg.name, access.reg.offset,
                       access.value);
  }
  return fmt::format("{} {}{} = {}", verb, known->name, channel,
                     register_value(known->name, access.value));
}

std::string text_of(const CommandEvent& event) {
  const cmd::Info info = cmd::info_of(event.command);
  std::vector<std::byte> wire;
  cmd::encode(event.command, wire);
  std::vector<std::uint64_t> words(wire.size() / sizeof(std::uint64_t));
  std::memcpy(words.data(), wire.data(), wire.size());

  return text_of(CustomCommandEvent{event.time, event.channel, info, std::span{words}.subspan(1)});
}

std::string text_of(const CustomCommandEvent& event) {
  std::string text = fmt::format("channel{} {}", event.channel, event.info.name);
  std::istringstream names{std::string{event.info.fields}};
  for (const std::uint64_t value : event.fields) {
    std::string name;
    std::getline(names >> std::ws, name, ',');
    text += fmt::format(" {}={}", name, field_value(name, value));
  }
  return text;
}

std::string text_of(const CipherEvent& message) {
  const KeyId& key = message.key.id;
  const Envelope& envelope = message.envelope;
  std::string text =
      fmt::format("{} {} channel={} generation={} nonce={}", name_of(key.purpose),
                  name_of(key.direction), envelope.channel, key.generation, to_hex(envelope.nonce));
  if (envelope.address) {
    text += fmt::format(" address={:#x}", envelope.address->value);
  }
  if (envelope.bank_id) {
    text += fmt::format(" id={}", index_of(*envelope.bank_id));
  }
  return text;
}

std::string text_of(const BatchRecord& batch) {
  return fmt::format("buffered={} faults={} pages={} start_ns={}", batch.buffered, batch.faults,
                     batch.pages, whole_ns(batch.start));
}

std::string name_of(const Interrupt& interrupt) {
  const unsigned vector = interrupt.vector;
  if (!interrupt.name.empty()) {
    return std::string{interrupt.name};
  }
  return vector == fault_vector ? "fault" : fmt::format("channel{}", vector - channel_vector(0));
}

} // namespace laegis
