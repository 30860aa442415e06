#pragma once

#include "scenarios/replay/common/footprint.h"
#include "scenarios/replay/common/line_reader.h"

namespace laegis::traces {

/// One load or store of a host trace, with the defaults filled in.
struct HostRequest {
  bool is_store = false;
  TraceAddr address;
  Bytes size;
  /// It starts no earlier than this long after the trace begins,
  Time earliest{};
  /// and than this long after the request before it ends.
  Time gap{};
  /// What a store writes, in the order of addresses. Empty if the trace does not say.
  ByteView data{};
};

/// Where the absolute cycles of a trace run backwards.
struct Restarts {
  Count count = 0;
  Count first_line = 0;
};

/// Reads a CPU's memory trace in one of the formats that docs/guide/traces.md describes.
class HostRequests {
public:
  static constexpr Bytes line_size = 64_B;
  static constexpr Bytes largest_request = 64_KiB;
  /// In all. The runtime waits in short steps, so waiting costs wall time.
  static constexpr Time longest_wait = 1000s;

  HostRequests(const std::filesystem::path& path, Frequency clock);

  /// Valid until the next call. Nothing at the end of the file.
  std::optional<HostRequest> next();
  /// Known from the first request on.
  std::string_view format_name() const;
  /// So far.
  Restarts restarts() const { return restarts_; }
  Count line() const { return file_.number(); }
  [[noreturn]] void refuse(std::string_view cause) const { file_.refuse(cause); }

private:
  enum class Format : std::uint8_t { dramsys, load_store, instructions, addresses };

  Format format_of(std::string_view record) const;
  void adopt(Format format);
  HostRequest read_dramsys(std::string_view record);
  HostRequest read_load_store(std::string_view record) const;
  HostRequest read_instructions(std::string_view record);
  HostRequest read_address_first(std::string_view record) const;
  void adopt_filtering(bool filtered);
  Bytes read_size(std::string_view text) const;
  ByteView read_data(std::string_view word, Bytes size);
  Count number(std::string_view word, std::string_view what) const;
  Count hex_address(std::string_view word) const;
  void expect_end(std::string_view rest) const;
  Time advance_to(Count cycle);
  Time advance_by(Count cycles);

  LineReader file_;
  Frequency clock_;
  std::optional<Format> format_;
  Count first_record_line_ = 0;
  bool relative_cycles_ = false;
  Count cycle_ = 0; // the latest absolute cycle, or the sum of the relative ones
  Restarts restarts_;
  std::optional<bool> filtered_; // by a cache, so that it has writebacks and no R or W
  std::optional<HostRequest> writeback_;
  std::vector<std::byte> data_;
};

} // namespace laegis::traces
