#include "scenarios/replay/profile/nsys_changes.h"

#include "models/base/util/text.h"
#include "scenarios/replay/common/line_reader.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace laegis::nsys {
namespace {

/// A longer pause between two launches is the program's own work, and ends their run.
constexpr Time longest_dispatch = 100us;
/// About two launches under CC. A longer kernel hides the next one's launch.
constexpr Time short_kernel = 25us;

void allow(Change change, Call& call) {
  call.open_to |= static_cast<std::uint8_t>(1U << static_cast<unsigned>(change));
}

bool is_short_kernel(const GpuWork& work) {
  return work.kind == GpuWork::Kind::kernel && work.end - work.start <= short_kernel;
}

bool can_be_graph_node(const Call& call) {
  using enum GpuWork::Kind;
  return call.function != nullptr && call.function->kind != Function::Kind::graph_launch &&
         call.work.size() == 1 &&
         (call.work[0].kind == kernel || call.work[0].kind == memset ||
          call.work[0].kind == device_copy);
}

/// Frameworks ask such things around each launch.
bool is_enquiry(const Call& call) {
  using enum Function::Kind;
  return call.work.empty() && (call.function->kind == other || call.function->kind == query);
}

/// Launches that one thread makes into one stream, with only enquiries between them.
struct LaunchRun {
  const Call* last = nullptr;
  std::vector<Call*> enquiries; // since then
};

void find_launch_runs(std::span<Call> calls) {
  std::map<Id, LaunchRun> runs; // by thread
  std::set<const std::string*> loaded;
  for (Call& call : calls) {
    LaunchRun& run = runs[call.thread];
    if (is_enquiry(call)) {
      run.enquiries.push_back(&call);
      continue;
    }
    const bool is_node = can_be_graph_node(call);
    // A first launch loads a module, which neither change would save.
    if (is_node && !loaded.insert(call.work[0].name).second && run.last != nullptr &&
        run.last->work[0].stream == call.work[0].stream &&
        call.start - run.last->end <= longest_dispatch) {
      allow(Change::use_graphs, call);
      for (Call* enquiry : run.enquiries) {
        allow(Change::use_graphs, *enquiry);
      }
      if (is_short_kernel(call.work[0]) && is_short_kernel(run.last->work[0])) {
        allow(Change::fuse_launches, call);
      }
    }
    run.last = is_node ? &call : nullptr;
    run.enquiries.clear();
  }
}

/// Without its result, its namespaces, and its arguments of either kind.
std::string short_name(std::string_view kernel) {
  constexpr std::string_view unnamed = "(anonymous namespace)";
  std::string name = boost::erase_all_copy(std::string{kernel}, unnamed);
  name.resize(std::min(name.size(), name.find_first_of("<(", 1)));
  boost::trim(name);
  name.erase(0, name.starts_with("void ") ? 5 : 0);
  return name.substr(name.rfind(':') + 1);
}

void find_copies(std::span<Call> calls) {
  std::map<Id, Time> stream_ends;
  for (Call& call : calls) {
    for (const GpuWork& work : call.work) {
      Time& stream_end = stream_ends.try_emplace(work.stream, call.start).first->second;
      if (work.kind == GpuWork::Kind::copy && call.function != nullptr && call.work.size() == 1) {
        if (!work.copy.pinned) {
          allow(Change::pin_buffers, call);
        }
        if (work.copy.upload && call.function->asynchronous && stream_end > call.end) {
          allow(Change::idle_stream, call);
        }
      }
      stream_end = std::max(stream_end, work.end);
    }
  }
}

} // namespace

void find_changes(std::span<Call> calls) {
  find_launch_runs(calls);
  find_copies(calls);
}

std::vector<std::string> possible_changes(std::span<const Call> calls) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < change_names.size(); ++i) {
    if (std::ranges::any_of(
            calls, [&](const Call& call) { return applies(static_cast<Change>(i), call); })) {
      names.emplace_back(change_names.at(i));
    }
  }
  return names;
}

std::string describe(const Copy& copy) {
  const auto bytes = static_cast<double>(copy.size.value);
  const auto [scale, unit] = bytes >= 999.5e6   ? std::pair{1e9, "GB"}
                             : bytes >= 999.5e3 ? std::pair{1e6, "MB"}
                             : bytes >= 1e3     ? std::pair{1e3, "kB"}
                                                : std::pair{1.0, "B"};
  return fmt::format("{} {} of {:.3g} {}", copy.pinned ? "pinned" : "pageable",
                     copy.upload ? "upload" : "download", bytes / scale, unit);
}

std::string describe_changed(std::span<const Call> calls, Change change) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, Count> counts;
  for (const Call& call : calls) {
    if (applies(change, call) && !call.work.empty()) {
      const GpuWork& work = call.work[0];
      ++counts[work.kind == GpuWork::Kind::copy ? describe(work.copy) : short_name(*work.name)];
    }
  }
  std::vector<std::pair<std::string, Count>> sorted{counts.begin(), counts.end()};
  std::ranges::stable_sort(sorted, std::greater{}, [](const auto& each) { return each.second; });
  const bool is_of_copies = change == Change::pin_buffers || change == Change::idle_stream;
  std::vector<std::string> items;
  Count others = 0;
  for (const auto& [name, count] : sorted) {
    if (items.size() < most_named) {
      items.push_back(fmt::format("{} × {}", count, is_of_copies ? name : excerpt(name)));
    } else {
      others += count;
    }
  }
  return join(items) + (others > 0 ? fmt::format(", and {} more", others) : "");
}

} // namespace laegis::nsys
