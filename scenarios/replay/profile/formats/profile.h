#pragma once

#include "models/base/util/units.h"
#include "scenarios/replay/profile/formats/nsys_functions.h"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

/// A profile of a CUDA program, whichever tool wrote it.
namespace laegis::nsys {

/// Small, since a profile has millions of rows.
using Id = std::uint32_t;

inline constexpr Time longest_profile = 24h;
inline constexpr Bytes largest_transfer = 1024_GiB;

struct Copy {
  Bytes size;
  bool upload = false; // these two are of a copy between host and device memory
  bool pinned = false;
  std::optional<std::uint8_t> to_gpu{}; // of a copy to a peer, if that is known
};

/// Something that the GPU did.
struct GpuWork {
  enum class Kind : std::uint8_t {
    kernel,
    graph, // traced as a whole
    copy,
    memset,
    device_copy,
    peer_copy,
    migration,
    other
  };

  const std::string* name = nullptr;
  Time start{};
  Time end{};
  Copy copy{};
  /// What it waited for in another stream, as far as the times show.
  const GpuWork* awaited = nullptr;
  Id correlation = 0; // 0 if it has none
  Id stream = 0;
  Id process = 0; // 0 if the format does not say
  Id row = 0;
  std::uint8_t gpu = 0; // as `Profile::devices` numbers it
  Kind kind = Kind::kernel;
  bool touches_managed_memory = false;
  bool is_awaited = false;
};

struct Call {
  const Function* function = nullptr; // null for one that stands for a call that was not captured
  Time start{};
  Time end{};
  Id result = 0;
  Id correlation = 0;
  Id thread = 0;
  Id process = 0;
  Id row = 0;
  std::uint8_t open_to = 0;  // a bit for each `Change` that could be made to it
  bool is_poll_loop = false; // it stands for polls that went on until work had ended
  std::span<GpuWork> work{}; // what it gave the GPU, in the order in which that began
};

/// Where the rows come from, for messages.
struct Origin {
  std::string file;
  std::string row_prefix = ":"; // between the file and a row's number

  std::string at(Id row) const { return file + row_prefix + std::to_string(row); }
  [[noreturn]] void refuse(Id row, std::string_view cause) const;
};

/// The rows that a reader found, in any order.
class Profile {
public:
  static constexpr std::size_t most_rows = 20'000'000;

  Profile(Origin of_calls, Origin of_work);
  Profile(Profile&&) = default;

  /// These refuse what no real profile holds.
  void add(Call call, std::string_view function);
  void add(GpuWork done, std::string_view name);
  /// For a reader that reads the GPU's rows apart. This one has none yet.
  void take_work_of(Profile other);
  /// Numbers a process's GPUs from 0, in the order in which it meets them.
  std::uint8_t gpu_of(Id process, std::string_view label, std::string_view name);

  Origin calls_origin;
  Origin work_origin;
  std::vector<Call> calls;
  std::vector<GpuWork> work;
  /// By process, the name of each GPU that it used, if the profile has that.
  std::map<Id, std::vector<std::string>> devices;

private:
  void check(const Origin& origin, Id row, Time start, Time end) const;

  std::map<std::string, Function, std::less<>> functions_;
  std::set<std::string, std::less<>> names_;
  std::map<Id, std::vector<std::string>> gpu_labels_;
};

/// Without the spaces and dashes that a page or a word processor puts in, or control characters.
std::string plain_text(std::string_view name);

/// From a name such as "[CUDA memcpy Host-to-Device]" or "Memcpy HtoD (Pinned -> Device)".
void classify_transfer(std::string_view name, GpuWork& work);

/// Each throws an InputError with the place and the cause.
Profile read_csv_reports(const std::string& api_trace, const std::string& gpu_trace);
Profile read_sqlite_export(const std::string& file);
Profile read_kineto_trace(const std::string& file);

} // namespace laegis::nsys
