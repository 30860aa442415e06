#include "tests/protocol/checker.h"

namespace laegis::test::protocol {
namespace {

bool reuses_nonce(const Message& first, const Message& second) {
  return first.exists() && first.audited_key == second.audited_key &&
         first.seal.nonce == second.seal.nonce &&
         (first.content != second.content || first.seal.aad != second.seal.aad);
}

bool deceives(const Message& message, const Message& expected) {
  return message.exists() && message.seal == expected.seal && message.content != expected.content;
}

const char* failure_of(Property property) {
  switch (property) {
  case Property::unique_nonces: return "a nonce is reused";
  case Property::right_content: return "wrong content is accepted";
  default: return "an honest message is rejected";
  }
}

} // namespace

std::optional<Property> broken_by(const Event& event, const Message& kept, Property wanted) {
  const auto asked = [&](Property property) {
    return wanted == Property::any || wanted == property;
  };
  if (asked(Property::unique_nonces) && reuses_nonce(kept, event.sent)) {
    return Property::unique_nonces;
  }
  if (asked(Property::right_content) && (event.wrong_read || deceives(kept, event.expected) ||
                                         deceives(event.delivered, event.expected))) {
    return Property::right_content;
  }
  if (asked(Property::no_rejection) && !event.attacked &&
      event.delivered.seal != event.expected.seal) {
    return Property::no_rejection;
  }
  return std::nullopt;
}

std::string Verdict::describe() const {
  if (!broken) {
    return "nothing found in " + std::to_string(states) + " states";
  }
  std::string text = failure_of(*broken) + (" in " + std::to_string(trace.size()) + " steps:");
  for (const Step& step : trace) {
    text += std::string{" "} + step.action + '(' + static_cast<char>('A' + step.event.who) + ')';
  }
  return text;
}

} // namespace laegis::test::protocol
