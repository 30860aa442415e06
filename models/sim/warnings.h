#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace laegis {

/// What makes a run's figures doubtful. Each is kept once, however often it is added.
class Warnings {
public:
  static constexpr std::size_t most = 100;

  void add(const std::string& text) {
    if (all_.size() > most || std::ranges::count(all_, text) > 0) {
      return;
    }
    all_.push_back(all_.size() < most ? text : "further warnings are left out");
    if (listener_) {
      listener_(all_.back());
    }
  }

  /// The listener hears the earlier ones at once.
  void on_add(std::function<void(const std::string&)> listener) {
    std::ranges::for_each(all_, listener);
    listener_ = std::move(listener);
  }

  const std::vector<std::string>& all() const { return all_; }

private:
  std::vector<std::string> all_;
  std::function<void(const std::string&)> listener_;
};

} // namespace laegis
