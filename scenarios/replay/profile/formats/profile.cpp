#include "scenarios/replay/profile/formats/profile.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace laegis::nsys {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// Text that was pasted from a page has other spaces.
std::string with_plain_spaces(std::string_view name) {
  std::string plain{name};
  for (const char* space : {"\u00A0", "\u202F", "\u2009"}) {
    boost::replace_all(plain, space, " ");
  }
  return plain;
}

} // namespace

void Origin::refuse(Id row, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", at(row), cause));
}

Profile::Profile(Origin of_calls, Origin of_work)
    : calls_origin(std::move(of_calls)), work_origin(std::move(of_work)) {}

void Profile::check(const Origin& origin, Id row, Time start, Time end) const {
  if (calls.size() + work.size() >= most_rows) {
    origin.refuse(row, "the profile has over 20 million rows; capture less of the run");
  }
  if (end < start) {
    origin.refuse(row, "it ends before it starts");
  }
}

void Profile::add(Call call, std::string_view function) {
  check(calls_origin, call.row, call.start, call.end);
  auto known = functions_.find(function);
  if (known == functions_.end()) {
    known = functions_.emplace(function, function).first;
  }
  call.function = &known->second;
  calls.push_back(call);
}

void Profile::add(GpuWork done, std::string_view name) {
  check(work_origin, done.row, done.start, done.end);
  if (done.copy.size > largest_transfer) {
    work_origin.refuse(done.row, "no GPU holds a copy of this size");
  }
  const auto known = names_.find(name);
  done.name = known != names_.end() ? &*known : &*names_.insert(with_plain_spaces(name)).first;
  work.push_back(done);
}

void classify_transfer(std::string_view name, GpuWork& work) {
  using enum GpuWork::Kind;
  const std::string text = normalised(with_plain_spaces(name));
  work.copy.upload = mentions(text, {"host-to-device", "host-to-array", "htod", "htoa"});
  if (mentions(text, {"unified"})) {
    work.kind = migration;
  } else if (mentions(text, {"memset"})) {
    work.kind = memset;
  } else if (work.copy.upload ||
             mentions(text, {"device-to-host", "array-to-host", "dtoh", "atoh"})) {
    work.kind = copy;
  } else if (mentions(text, {"peer", "ptop"})) {
    work.kind = peer_copy;
  } else {
    work.kind =
        mentions(text, {"memcpy"}) && !mentions(text, {"host", "htoh"}) ? device_copy : other;
  }
}

} // namespace laegis::nsys
