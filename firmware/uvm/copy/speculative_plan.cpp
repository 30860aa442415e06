#include "firmware/uvm/copy/speculative_plan.h"

#include <numeric>

namespace laegis::uvm {
namespace {

/// How many swaps the leeway remembers.
constexpr Count leeway_memory = 32;
/// Each place that stays empty costs a NOP.
constexpr std::size_t most_small_places = 16;

Count sum_of(std::span<const Count> ivs) {
  return std::accumulate(ivs.begin(), ivs.end(), Count{});
}

} // namespace

IvPlan::Claim IvPlan::claim(const HostRange& source, Count spent) {
  const auto found = std::ranges::find(queue_, source, &Speculation::source);
  if (found == queue_.end()) {
    return {};
  }
  Claim claim{*found, nops_between(spent, (*found)->counter.spent)};
  const bool is_next = found == queue_.begin();
  // NOPs would waste all that was sealed for the uploads before it.
  const bool fits_in_leeway = !is_next && !is_overrun(spent + source.pages());
  const Bytes saved = page_size * claim.speculation->messages.size();
  if (saved > 0_B && saved >= nop_worth_ * claim.nops.size() && !fits_in_leeway) {
    queue_.erase(found);
    return claim;
  }
  // If the next is too far ahead, those behind it are further still.
  const auto end = is_next && saved > 0_B ? queue_.end() : found + 1;
  std::for_each(found, end, [this](const auto& each) { pool_.retire(*each); });
  queue_.erase(found, end);
  return {};
}

void IvPlan::revise(std::span<const HostRange> forecast, const ChannelCounters::Counter& counter,
                    std::span<const Count> leeway) {
  ends_.erase(ends_.begin(), ends_.upper_bound(counter.spent));
  const Queue sealed = take_sealed(forecast, counter.spent);

  // The last IV that each may take without pushing out one that is sealed.
  constexpr Count unbounded = ~Count{0};
  std::vector<Count> bounds(forecast.size());
  Count bound = unbounded;
  for (std::size_t i = forecast.size(); i-- > 0;) {
    bounds[i] = bound;
    bound = sealed[i] ? sealed[i]->counter.spent : bound - std::min(bound, forecast[i].pages());
  }

  Count taken = counter.spent;
  for (std::size_t i = 0; i < forecast.size(); ++i) {
    if (sealed[i] && sealed[i]->counter.spent >= taken) {
      taken = queue_.emplace_back(sealed[i])->last_iv();
      continue;
    }
    if (sealed[i]) {
      pool_.retire(*sealed[i]);
    }
    const Count pages = forecast[i].pages();
    Count last = taken + sum_of(leeway) + pages;
    if (bounds[i] >= taken + pages) {
      last = std::min(last, bounds[i]);
    }
    if (last <= page_counter_limit) { // so the plan is empty whenever the keys rotate
      reserve(taken, leeway,
              *queue_.emplace_back(std::make_shared<Speculation>(
                  Speculation{forecast[i], {counter.key, counter.mask, last - pages}})));
      taken = last;
    }
  }
}

IvPlan::Queue IvPlan::take_sealed(std::span<const HostRange> forecast, Count spent) {
  std::map<HostRange, std::size_t> places;
  for (const HostRange& source : forecast) {
    places.emplace(source, places.size());
  }
  Queue sealed(forecast.size());
  for (const auto& each : queue_) {
    const auto place = places.find(each->source);
    if (place != places.end() && !each->messages.empty() && each->counter.spent >= spent) {
      sealed[place->second] = each;
    } else {
      pool_.retire(*each);
    }
  }
  queue_.clear();
  return sealed;
}

void IvPlan::reserve(Count from, std::span<const Count> leeway, const Speculation& speculation) {
  ends_.erase(ends_.upper_bound(from), ends_.upper_bound(speculation.last_iv()));
  for (const Count ivs : leeway) {
    from += ivs;
    ends_.insert(std::min(from, speculation.counter.spent));
  }
  ends_.insert(speculation.last_iv());
}

std::vector<Count> IvPlan::nops_between(Count spent, Count target) const {
  std::vector<Count> nops;
  while (spent < target) {
    const auto next = ends_.upper_bound(spent);
    const Count end = next != ends_.end() ? std::min(*next, target) : target;
    nops.push_back(end - spent);
    spent = end;
  }
  return nops;
}

void IvPlan::discard(const HostRange& changed) {
  for (const auto& each : queue_) {
    if (each->source.overlaps(changed)) {
      pool_.retire(*each);
    }
  }
  std::erase_if(queue_, [](const auto& each) { return each->retired; });
}

std::shared_ptr<Speculation> IvPlan::next_to_seal() const {
  const auto found =
      std::ranges::find_if(queue_, [](const auto& each) { return each->unsealed() > 0; });
  return found != queue_.end() ? *found : nullptr;
}

void Leeway::small_upload(Count ivs) {
  if (gaps_.back().size() < most_small_places) {
    gaps_.back().push_back(ivs);
  }
}

void Leeway::swap(Count ivs, bool mispredicted) {
  gaps_.emplace_back();
  if (gaps_.size() > leeway_memory) {
    gaps_.pop_front();
  }
  if (mispredicted) {
    mispredicted_ivs_ = ivs;
    spare_room_for_ = leeway_memory;
  } else if (spare_room_for_ > 0) {
    --spare_room_for_;
  }
}

std::vector<Count> Leeway::places() const {
  std::vector<Count> places = std::ranges::max(gaps_, {}, sum_of);
  places.insert(places.end(), spare_room_for_ > 0 ? spare_swaps_ : 0, mispredicted_ivs_);
  return places;
}

} // namespace laegis::uvm
