#include "platform/scenario/injection.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

const std::vector<std::string> kinds{
    "flip",          "replay",           "swap",      "drop",      "snoop",
    "dma",           "substitute-share", "downgrade", "off-curve", "replay-handshake",
    "replay-report", "foreign-report"};
const std::vector<std::string> targets{"h2d",      "d2h",       "command", "fault",      "private",
                                       "cxl-read", "cxl-write", "peer",    "attestation"};

std::size_t choose(const Setting& field, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, normalised(field.text));
  if (found == names.end()) {
    throw InputError(unknown_choice(field.key, field.text, names));
  }
  return static_cast<std::size_t>(found - names.begin());
}

void apply(const Setting& field, Injection& injection) {
  if (field.key == "kind") {
    injection.kind = static_cast<Injection::Kind>(choose(field, kinds));
  } else if (field.key == "target") {
    injection.target = static_cast<Injection::Target>(choose(field, targets));
  } else if (field.key != "nth") {
    throw InputError(unknown_choice("key", field.key, {"kind", "target", "nth"}));
  } else if (injection.nth = parse_value(Kind::count, field.text).number; injection.nth == 0) {
    throw InputError("messages count from 1");
  } else if (field.quoted) {
    throw InputError("expected a whole number, without quotes");
  }
}

} // namespace

std::string name_of(Injection::Kind kind) { return kinds.at(static_cast<std::size_t>(kind)); }
std::string name_of(Injection::Target target) {
  return targets.at(static_cast<std::size_t>(target));
}

Injection parse_injection(const std::vector<Setting>& fields, const std::string& place) {
  using enum Injection::Kind;
  Injection injection{flip, Injection::Target::h2d, 0, place};
  for (const Setting& field : fields) {
    try {
      apply(field, injection);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: inject.{}: {}", field.place, field.key, error.what()));
    }
  }
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("{}: inject: {}", place, cause));
  };
  for (const char* key : {"kind", "target", "nth"}) {
    if (std::ranges::count(fields, std::string{key}, &Setting::key) != 1) {
      throw refuse(fmt::format("an injection needs one {}", key));
    }
  }
  if ((injection.kind == snoop || injection.kind == dma) !=
      (injection.target == Injection::Target::private_page)) {
    throw refuse("snoop and dma go with the target private, and the other kinds do not");
  }
  if (injection.kind == swap && injection.is_on_cxl()) {
    throw refuse("a flit can be flipped, replayed or dropped, but not swapped");
  }
  const bool is_of_attestation = injection.target == Injection::Target::attestation;
  if (injection.is_on_handshake() && !is_of_attestation) {
    throw refuse(name_of(injection.kind) + " goes with the target attestation");
  }
  if (injection.kind == swap &&
      (is_of_attestation || injection.target == Injection::Target::peer)) {
    throw refuse("only one such message is under way at a time, so there is none to swap it for");
  }
  if (injection.kind == replay && injection.nth < 2) {
    throw refuse("a replay repeats the message before, so nth must be at least 2");
  }
  return injection;
}

} // namespace laegis
