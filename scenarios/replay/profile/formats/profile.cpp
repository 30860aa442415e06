#include "scenarios/replay/profile/formats/profile.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "scenarios/replay/common/line_reader.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace laegis::nsys {
namespace {

constexpr std::string_view too_many_rows =
    "the profile has over 20 million rows; capture less of the run";

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

} // namespace

std::string plain_text(std::string_view name) {
  std::string plain{name};
  for (const char* space : {"\u00A0", "\u202F", "\u2009"}) {
    boost::replace_all(plain, space, " ");
  }
  for (const char* dash : {"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"}) {
    boost::replace_all(plain, dash, "-");
  }
  std::ranges::replace_if(plain, [](unsigned char each) { return std::iscntrl(each) != 0; }, ' ');
  return plain;
}

void Origin::refuse(Id row, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", at(row), cause));
}

Profile::Profile(Origin of_calls, Origin of_work)
    : calls_origin(std::move(of_calls)), work_origin(std::move(of_work)) {}

void Profile::check(const Origin& origin, Id row, Time start, Time end) const {
  if (calls.size() + work.size() >= most_rows) {
    origin.refuse(row, too_many_rows);
  }
  if (end < start) {
    origin.refuse(row, "it ends before it starts");
  }
}

void Profile::add(Call call, std::string_view function) {
  check(calls_origin, call.row, call.start, call.end);
  auto known = functions_.find(function);
  if (known == functions_.end()) {
    if (function.starts_with('#')) {
      calls_origin.refuse(call.row, "its name is a spreadsheet's error, " + excerpt(function));
    }
    known = functions_.emplace(function, plain_text(function)).first;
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
  done.name = known != names_.end() ? &*known : &*names_.insert(plain_text(name)).first;
  work.push_back(done);
}

void Profile::take_work_of(Profile other) {
  if (calls.size() + other.work.size() > most_rows) {
    work_origin.refuse(other.work[most_rows - calls.size()].row, too_many_rows);
  }
  work = std::move(other.work);
  devices = std::move(other.devices);
  names_ = std::move(other.names_);
  gpu_labels_ = std::move(other.gpu_labels_);
}

std::uint8_t Profile::gpu_of(Id process, std::string_view label, std::string_view name) {
  constexpr std::size_t most_gpus = 64;
  std::vector<std::string>& labels = gpu_labels_[process];
  const auto index = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
  if (index == most_gpus) {
    throw InputError(work_origin.file + ": one of its processes uses over 64 GPUs");
  }
  if (index == labels.size()) {
    labels.emplace_back(label);
    devices[process].push_back(plain_text(name));
  }
  return static_cast<std::uint8_t>(index);
}

void classify_transfer(std::string_view name, GpuWork& work) {
  using enum GpuWork::Kind;
  const std::string text = normalised(plain_text(name));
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
