#pragma once

#include <deque>
#include <queue>

namespace laegis {

/// A priority queue, earliest first, in which events that arrive in order skip the heap.
template <class Event>
class EventQueue {
public:
  bool empty() const { return in_order_.empty() && others_.empty(); }
  const Event& next() const { return next_is_in_order() ? in_order_.front() : others_.top(); }

  void pop() {
    if (next_is_in_order()) {
      in_order_.pop_front();
    } else {
      others_.pop();
    }
  }

  void push(const Event& event) {
    if (in_order_.empty() || event > in_order_.back()) {
      in_order_.push_back(event);
    } else {
      others_.push(event);
    }
  }

private:
  bool next_is_in_order() const {
    return others_.empty() || (!in_order_.empty() && others_.top() > in_order_.front());
  }

  std::deque<Event> in_order_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> others_;
};

} // namespace laegis
