#include "firmware/uvm/copy/speculative_predictor.h"

#include <algorithm>
#include <set>
#include <utility>

namespace laegis::uvm {
namespace {

constexpr std::size_t history_limit = 4096;
/// A download that is left behind this often was a result, or a swap that nobody wants back.
constexpr Count left_behind_limit = 3;

} // namespace

void UploadPredictor::swapped_out(const HostRange& range) {
  std::erase_if(swapped_, [&](const Swapped& each) { return each.range.overlaps(range); });
  if (swapped_.size() == history_limit) {
    swapped_.pop_front();
  }
  swapped_.push_back({range});
}

std::optional<bool> UploadPredictor::uploaded(const HostRange& range) {
  const std::vector<HostRange> expected = forecast(0);
  for (const Rule rule : rules) {
    auto& record = was_right_.at(static_cast<std::size_t>(rule));
    record <<= 1;
    record[0] = forecast(rule, 0) == std::vector{range};
  }

  if (const auto found = std::ranges::find(swapped_, range, &Swapped::range);
      found != swapped_.end()) {
    const std::ptrdiff_t place = found - swapped_.begin();
    if (std::exchange(last_place_, place) == place) {
      std::for_each(swapped_.begin(), found, [](Swapped& older) { ++older.left_behind; });
    }
    swapped_.erase(found);
  }
  if (last_upload_ && successors_.size() == history_limit && !successors_.contains(*last_upload_)) {
    successors_.clear();
  }
  if (last_upload_) {
    successors_[*last_upload_] = range;
  }
  last_upload_ = range;
  return expected.empty() ? std::nullopt : std::optional{expected.front() == range};
}

void UploadPredictor::freed(const HostRange& range) {
  std::erase_if(swapped_, [&](const Swapped& each) { return each.range.overlaps(range); });
  std::erase_if(successors_, [&](const auto& pair) { return pair.second.overlaps(range); });
}

UploadPredictor::Rule UploadPredictor::best_rule() const {
  return std::ranges::max(rules, {}, [this](Rule rule) {
    return std::pair{was_right_.at(static_cast<std::size_t>(rule)).count(),
                     !forecast(rule, 0).empty()};
  });
}

std::vector<HostRange> UploadPredictor::forecast(Rule rule, Count pages) const {
  std::vector<HostRange> ranges;
  Count total = 0;
  const auto add = [&](const HostRange& range) {
    total += range.pages();
    if (total <= pages || ranges.empty()) {
      ranges.push_back(range);
    }
    return total < pages;
  };

  if (rule == Rule::first_in) {
    for (const Swapped& each : swapped_) {
      if (each.left_behind < left_behind_limit && !add(each.range)) {
        break;
      }
    }
  } else if (rule == Rule::last_in) {
    for (auto each = swapped_.rbegin(); each != swapped_.rend() && add(each->range);) {
      ++each;
    }
  } else if (last_upload_) {
    std::set<HostRange> seen;
    auto link = successors_.find(*last_upload_);
    while (link != successors_.end() && seen.insert(link->second).second && add(link->second)) {
      link = successors_.find(link->second);
    }
  }
  return ranges;
}

} // namespace laegis::uvm
