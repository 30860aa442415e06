#include "platform/record/waveform/change_sorter.h"

#include "models/base/util/errors.h"
#include "models/base/util/temporary_folder.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <queue>

namespace laegis {
namespace {

std::streamsize bytes_in(std::size_t changes) {
  return static_cast<std::streamsize>(changes * sizeof(SignalChange));
}

} // namespace

ChangeSorter::ChangeSorter(std::size_t run_length)
    : run_length_(run_length), folder_(temporary_folder()) {
  std::string name = folder_ + "/laegis-XXXXXX";
  if (const int descriptor = mkstemp(name.data()); descriptor >= 0) {
    file_.open(name, std::ios::in | std::ios::out | std::ios::binary);
    unlink(name.c_str()); // so that it goes however the program ends
    close(descriptor);
  }
  check();
}

void ChangeSorter::add(const SignalChange& change) {
  unsorted_.push_back(change);
  if (unsorted_.size() == run_length_) {
    spill();
  }
}

void ChangeSorter::drain(const std::function<void(const SignalChange&)>& visit) {
  spill();
  using Head = std::pair<Time, std::size_t>; // an earlier run wins a tie
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer = [&](std::size_t index) {
    if (Run& run = runs_[index]; !run.ahead.empty() || refill(run)) {
      heads.emplace(run.ahead.back().time, index);
    }
  };
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    offer(index);
  }
  while (!heads.empty()) {
    const std::size_t index = heads.top().second;
    heads.pop();
    visit(runs_[index].ahead.back());
    runs_[index].ahead.pop_back();
    offer(index);
  }
}

void ChangeSorter::spill() {
  std::ranges::stable_sort(unsorted_, {}, &SignalChange::time);
  file_.write(reinterpret_cast<const char*>(unsorted_.data()), bytes_in(unsorted_.size())).flush();
  check();
  const std::size_t first = runs_.empty() ? 0 : runs_.back().end;
  runs_.push_back({first, first + unsorted_.size()});
  unsorted_.clear();
}

bool ChangeSorter::refill(Run& run) {
  const std::size_t share = std::max<std::size_t>(1, run_length_ / runs_.size());
  run.ahead.resize(std::min(share, run.end - run.next));
  file_.seekg(bytes_in(run.next));
  file_.read(reinterpret_cast<char*>(run.ahead.data()), bytes_in(run.ahead.size()));
  check();
  run.next += run.ahead.size();
  std::ranges::reverse(run.ahead);
  return !run.ahead.empty();
}

void ChangeSorter::check() const {
  if (!file_.is_open() || !file_) {
    throw InputError("--vcd: cannot keep a temporary file in " + folder_ + ": " +
                     std::strerror(errno) + "; set TMPDIR to another folder");
  }
}

} // namespace laegis
