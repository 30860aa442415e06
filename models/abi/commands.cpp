#include "models/abi/commands.h"

#include "models/base/util/errors.h"

#include <algorithm>

namespace laegis::cmd {
namespace {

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

std::vector<Command> decode(ByteView push) {
  static const std::vector<Command> blanks = all_commands();
  std::vector<Command> commands;
  while (!push.empty()) {
    std::uint64_t opcode = 0;
    take(push, writable_bytes_of(opcode));
    if (opcode == 0 || opcode > blanks.size()) {
      device_error("gpu.front_end", "a push has the unknown opcode " + std::to_string(opcode));
    }
    take(push, fields_of(commands.emplace_back(blanks[opcode - 1])));
  }
  return commands;
}

} // namespace laegis::cmd
