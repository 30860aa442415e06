#include "models/abi/commands.h"

#include "models/base/util/errors.h"

#include <algorithm>

namespace laegis::cmd {
namespace {

constexpr BitField is_custom{63, 63};
constexpr BitField field_count{47, 32};
constexpr BitField custom_opcode{31, 0};

template <class Fields>
ByteSpan fields_of(Fields& fields) {
  if constexpr (std::is_empty_v<Fields>) {
    return {};
  } else {
    return writable_bytes_of(fields);
  }
}

ByteSpan fields_of(Command& command) {
  return std::visit([](auto& fields) { return fields_of(fields); }, command);
}

void take(ByteView& push, ByteSpan into) {
  if (push.size() < into.size()) {
    device_error("gpu.front_end", "a push ends inside a command");
  }
  std::ranges::copy(push.first(into.size()), into.begin());
  push = push.subspan(into.size());
}

std::uint64_t take_word(ByteView& push) {
  std::uint64_t word = 0;
  take(push, writable_bytes_of(word));
  return word;
}

Command take_command(std::uint64_t opcode, ByteView& push) {
  static const std::vector<Command> blanks = all_commands();
  if (opcode == 0 || opcode > blanks.size()) {
    device_error("gpu.front_end", "a push has the unknown opcode " + std::to_string(opcode));
  }
  Command command = blanks[opcode - 1];
  take(push, fields_of(command));
  return command;
}

} // namespace

Info info_of(const Command& command) {
  return std::visit([]<class Fields>(const Fields&) { return Fields::info; }, command);
}

const Copy* copy_in(const Command& command) {
  return std::visit(
      []<class Fields>(const Fields& fields) -> const Copy* {
        if constexpr (std::derived_from<Fields, Copy>) {
          return &fields;
        } else {
          return nullptr;
        }
      },
      command);
}

std::vector<Command> all_commands() {
  return []<class... Fields>(const std::variant<Fields...>&) {
    return std::vector<Command>{Fields{}...};
  }(Command{});
}

void encode(const Command& command, std::vector<std::byte>& push) {
  const std::uint64_t opcode = command.index() + 1;
  Command copy = command;
  for (const ByteView part : {bytes_of(opcode), ByteView{fields_of(copy)}}) {
    push.insert(push.end(), part.begin(), part.end());
  }
}

void encode(const Custom& command, std::vector<std::byte>& push) {
  const std::uint64_t first =
      is_custom.put(1) | field_count.put(command.words.size()) | custom_opcode.put(command.opcode);
  for (const ByteView part : {bytes_of(first), std::as_bytes(std::span{command.words})}) {
    push.insert(push.end(), part.begin(), part.end());
  }
}

std::vector<Command> decode(ByteView push) {
  std::vector<Command> commands;
  while (!push.empty()) {
    commands.push_back(take_command(take_word(push), push));
  }
  return commands;
}

std::vector<AnyCommand> decode_any(ByteView push) {
  std::vector<AnyCommand> commands;
  while (!push.empty()) {
    const std::uint64_t first = take_word(push);
    if (is_custom.get(first) == 0) {
      commands.emplace_back(take_command(first, push));
    } else {
      Custom custom;
      custom.opcode = static_cast<std::uint32_t>(custom_opcode.get(first));
      custom.words.resize(field_count.get(first));
      take(push, std::as_writable_bytes(std::span{custom.words}));
      commands.emplace_back(std::move(custom));
    }
  }
  return commands;
}

} // namespace laegis::cmd
