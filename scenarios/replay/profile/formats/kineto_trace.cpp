// The Chrome trace that PyTorch's profiler writes, read as a stream.
#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "scenarios/replay/common/text_source.h"
#include "scenarios/replay/profile/formats/profile.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace laegis::nsys {
namespace {

constexpr Bytes longest_token = 16_MiB;
constexpr std::size_t deepest = 64;

/// Counts what passes, so that a small file cannot unpack into a large token.
class CountedBytes : public std::streambuf {
public:
  explicit CountedBytes(const std::string& file) : source_(open_text(file)) {}

  void token_ended() { since_token_ = {}; }

private:
  int_type underflow() override {
    if (since_token_ > longest_token) {
      throw TextSource::Unreadable("one of its values is over 16 MiB long");
    }
    piece_ = source_->more();
    since_token_ += Bytes{piece_.size()};
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return !piece_.empty() ? traits_type::to_int_type(piece_[0]) : traits_type::eof();
  }

  std::unique_ptr<TextSource> source_;
  std::string piece_;
  Bytes since_token_;
};

/// The fields that we read, as the file spells their values.
struct Fields {
  std::string ph, cat, name, ts, dur, pid, tid, id, correlation, stream, device, to_device, bytes;

  std::string* named(std::string_view key, bool in_arguments) {
    using Entry = std::pair<std::string_view, std::string Fields::*>;
    static constexpr auto own = std::to_array<Entry>({{"ph", &Fields::ph},
                                                      {"cat", &Fields::cat},
                                                      {"name", &Fields::name},
                                                      {"ts", &Fields::ts},
                                                      {"dur", &Fields::dur},
                                                      {"pid", &Fields::pid},
                                                      {"tid", &Fields::tid},
                                                      {"id", &Fields::id}});
    static constexpr auto arguments =
        std::to_array<Entry>({{"correlation", &Fields::correlation},
                              {"stream", &Fields::stream},
                              {"device", &Fields::device},
                              {"fromDevice", &Fields::device}, // of a copy to a peer
                              {"toDevice", &Fields::to_device},
                              {"bytes", &Fields::bytes}});
    const auto entries = in_arguments ? std::span<const Entry>{arguments} : own;
    const auto found = std::ranges::find(entries, key, &Entry::first);
    return found != entries.end() ? &(this->*found->second) : nullptr;
  }
};

class Events {
public:
  explicit Events(const std::string& file) : profile_({file, ": event "}, {file, ": event "}) {}

  void add_device(const Fields& device) { gpus_[device.id] = device.name; }

  void add(const Fields& event) {
    ++number_;
    // Releases before 2022 have the second of each pair.
    const std::string category = event.ph == "X" ? normalised(event.cat) : "";
    if (category == "cuda_runtime" || category == "runtime" || category == "cuda_driver") {
      auto call = common_fields<Call>(event);
      call.thread = static_cast<Id>(std::hash<std::string>{}(event.tid));
      call.process = static_cast<Id>(std::strtoul(event.pid.c_str(), nullptr, 10));
      profile_.add(call, event.name);
    } else if (category == "kernel") {
      profile_.add(work_of(event), event.name);
    } else if (category == "gpu_memcpy" || category == "memcpy" || category == "gpu_memset" ||
               category == "memset") {
      add_transfer(event);
    }
  }

  Profile finish() && {
    for (std::string& name : profile_.devices[0]) { // the list of names may follow the events
      name = plain_text(gpus_[name]);
    }
    return std::move(profile_);
  }

private:
  [[noreturn]] void refuse(std::string_view field, const std::string& text,
                           std::string_view cause) const {
    profile_.calls_origin.refuse(
        number_, text.empty() ? fmt::format("it has no {}", field)
                              : fmt::format("its {}, {}, {}", field, excerpt(text), cause));
  }

  Count whole(std::string_view field, const std::string& text) const {
    Count value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || (*end != '\0' && std::string_view{end} != ".0")) {
      refuse(field, text, "is not a whole number");
    }
    return value;
  }

  /// Times may count from 1970, and a double would lose their nanoseconds.
  long double microseconds(std::string_view field, const std::string& text) const {
    char* end = nullptr;
    const long double value = std::strtold(text.c_str(), &end);
    if (text.empty() || *end != '\0' || !std::isfinite(value)) {
      refuse(field, text, "is not a number");
    }
    return value;
  }

  Time time_of(long double microseconds, std::string_view field, const std::string& text) const {
    if (std::abs(microseconds) > static_cast<long double>(longest_profile / 1us)) {
      refuse(field, text, "makes the profile over 24 hours long");
    }
    return std::chrono::nanoseconds{std::llround(microseconds * 1000)};
  }

  template <class Row>
  Row common_fields(const Fields& event) {
    const long double start = microseconds("ts", event.ts);
    origin_ = origin_.value_or(start);
    Row row;
    row.start = time_of(start - *origin_, "ts", event.ts);
    row.end = row.start + time_of(microseconds("dur", event.dur), "dur", event.dur);
    row.correlation =
        event.correlation.empty() ? 0 : static_cast<Id>(whole("correlation", event.correlation));
    row.row = number_;
    return row;
  }

  GpuWork work_of(const Fields& event) {
    auto work = common_fields<GpuWork>(event);
    work.stream = static_cast<Id>(whole("stream", event.stream));
    const std::string gpu =
        std::to_string(event.device.empty() ? 0 : whole("device", event.device));
    work.gpu = profile_.gpu_of(0, gpu, gpu);
    return work;
  }

  /// Its name is as "Memcpy HtoD (Pinned -> Device)".
  void add_transfer(const Fields& event) {
    GpuWork work = work_of(event);
    classify_transfer(event.name, work);
    if (work.kind != GpuWork::Kind::memset) {
      const std::string name = normalised(event.name);
      work.copy.size = Bytes{whole("bytes", event.bytes)};
      work.copy.pinned =
          work.kind == GpuWork::Kind::copy && name.find("pinned") != std::string::npos;
      work.touches_managed_memory = name.find("managed") != std::string::npos;
    }
    if (work.kind == GpuWork::Kind::peer_copy && !event.to_device.empty()) {
      const std::string gpu = std::to_string(whole("toDevice", event.to_device));
      work.copy.to_gpu = profile_.gpu_of(0, gpu, gpu);
    }
    profile_.add(work, event.name);
  }

  Profile profile_;
  std::map<std::string, std::string> gpus_;
  std::optional<long double> origin_;
  Id number_ = 0;
};

/// Gathers the objects of the arrays `traceEvents` and `deviceProperties`, and passes over all
/// else.
class EventFinder final : public nlohmann::json_sax<nlohmann::json> {
public:
  EventFinder(const std::string& file, CountedBytes& bytes, Events& events)
      : file_(file), bytes_(bytes), events_(events) {}

  bool null() override { return value(""); }
  bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
  bool number_integer(number_integer_t number) override {
    return value(fmt::format_int{number}.c_str());
  }
  bool number_unsigned(number_unsigned_t number) override {
    return value(fmt::format_int{number}.c_str());
  }
  bool number_float(number_float_t /*number*/, const string_t& text) override {
    return value(text);
  }
  bool string(string_t& text) override { return value(text); }
  bool binary(binary_t& /*bytes*/) override { return true; }

  bool key(string_t& name) override {
    keys_.back() = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override {
    if (keys_.empty()) { // the events alone
      keys_.emplace_back("traceEvents");
    }
    return open();
  }
  bool end_array() override {
    keys_.pop_back();
    return true;
  }
  bool end_object() override {
    if (keys_.size() == element_depth) {
      if (keys_[0] == "traceEvents") {
        events_.add(fields_);
      } else if (keys_[0] == "deviceProperties") {
        events_.add_device(fields_);
      }
      fields_ = {};
    }
    return end_array();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view cause = error.what();
    throw InputError(
        fmt::format("{}: it is not whole JSON: {:.200}", file_, cause.substr(cause.find(' ') + 1)));
  }

private:
  static constexpr std::size_t element_depth = 3;

  bool open() {
    if (keys_.size() == deepest) {
      throw InputError(file_ + ": its JSON is nested over 64 deep");
    }
    keys_.emplace_back();
    return true;
  }

  bool value(std::string_view text) {
    bytes_.token_ended();
    const bool in_arguments =
        keys_.size() == element_depth + 1 && keys_[element_depth - 1] == "args";
    if (keys_.size() == element_depth || in_arguments) {
      if (std::string* field = fields_.named(keys_.back(), in_arguments)) {
        *field = text;
      }
    }
    return true;
  }

  const std::string& file_;
  CountedBytes& bytes_;
  Events& events_;
  std::vector<std::string> keys_; // the latest of each open object
  Fields fields_;
};

} // namespace

Profile read_kineto_trace(const std::string& file) {
  CountedBytes bytes{file};
  std::istream text{&bytes};
  Events events{file};
  EventFinder finder{file, bytes, events};
  try {
    nlohmann::json::sax_parse(text, &finder);
  } catch (const TextSource::Unreadable& cause) {
    throw InputError(file + ": " + cause.what());
  }
  return std::move(events).finish();
}

} // namespace laegis::nsys
