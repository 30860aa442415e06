#pragma once

#include "scenarios/replay/accelsim/accelsim_instruction.h"

#include <fmt/format.h>

namespace laegis::traces::accelsim {

/// The words of one line, from left to right. `what` names the next one for an error.
class Fields {
public:
  Fields(std::string_view line, const LineReader& file) : rest_(trimmed(line)), file_(file) {}

  bool empty() const { return rest_.empty(); }
  /// Empty at the end of the line.
  std::string_view peek() const { return {rest_.begin(), std::ranges::find_if(rest_, is_blank)}; }
  bool at_register_values() const { return peek() == "Val" || peek() == "NoVal"; }

  /// Up to the register values, or the end of the line.
  Count words_left() const {
    Count count = 0;
    for (Fields ahead = *this; !ahead.empty() && !ahead.at_register_values(); ++count) {
      ahead.word("");
    }
    return count;
  }

  std::string_view word(std::string_view what) {
    if (empty()) {
      refuse_missing(what);
    }
    const std::string_view found = peek();
    rest_ = trimmed(rest_.substr(found.size()));
    return found;
  }

  template <class Integer = Count>
  Integer number(std::string_view what, int base = 10) {
    const std::string_view text = word(what);
    const std::optional<Integer> value = to_integer<Integer>(text, base);
    if (!value) {
      refuse(fmt::format("expected {}, and found {}", what, excerpt(text)));
    }
    return *value;
  }

  bool flag(std::string_view what) {
    const Count value = number(what);
    if (value > 1) {
      refuse(fmt::format("{} is {}, and not 0 or 1", what, value));
    }
    return value == 1;
  }

  TraceAddr address() { return {number("an address", 16)}; }
  /// Adding it to an address wraps around, and so subtracts, if it is negative.
  Bytes distance(std::string_view what) { return {static_cast<Count>(number<std::int64_t>(what))}; }

  /// A count, and that many names. Only general registers are ever loaded from global memory.
  Registers registers(std::string_view what) {
    constexpr std::uint8_t zero_register = 255;
    Registers found;
    for (Count left = number(what); left > 0; --left, ++named_registers_) {
      const std::string_view name = word("a register");
      const auto index = name[0] == 'R' ? to_integer<std::uint8_t>(name.substr(1)) : std::nullopt;
      found.set(index.value_or(zero_register));
    }
    return found.reset(zero_register);
  }
  /// So far, of any kind.
  Count named_registers() const { return named_registers_; }

  [[noreturn]] void refuse(std::string_view cause) const { file_.refuse(cause); }
  [[noreturn]] void refuse_missing(std::string_view what) const {
    refuse(fmt::format("the instruction is cut short: {} is missing", what));
  }

private:
  std::string_view rest_;
  const LineReader& file_;
  Count named_registers_ = 0;
};

} // namespace laegis::traces::accelsim
