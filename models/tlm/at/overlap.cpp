#include "models/tlm/at/overlap.h"

namespace laegis {
namespace {

std::vector<Overlap*> open_overlaps;

} // namespace

void Outstanding::complete(Time lateness) {
  lateness_ = std::max(lateness_, lateness);
  if (--pending_ > 0) {
    return;
  }
  if (answered_) {
    answered_->notify();
  }
  if (action_) {
    std::exchange(action_, {})(lateness_);
  }
}

Time Outstanding::wait() {
  while (pending_ > 0) {
    if (!answered_) {
      answered_ = std::make_unique<sc_core::sc_event>();
    }
    sc_core::wait(*answered_);
  }
  return lateness_;
}

void Outstanding::then(std::function<void(Time)> action) {
  if (pending_ == 0) {
    action(lateness_);
  } else {
    action_ = std::move(action);
  }
}

bool Overlap::needed = false;

void Overlap::open() {
  thread_ = sc_core::sc_get_current_process_b();
  if (thread_ != nullptr) {
    open_overlaps.push_back(this);
  }
}

void Overlap::close() { std::erase(open_overlaps, this); }

std::vector<std::shared_ptr<Outstanding>> Overlap::of_caller() {
  std::vector<std::shared_ptr<Outstanding>> found;
  for (Overlap* overlap : open_overlaps) {
    if (overlap->thread_ == sc_core::sc_get_current_process_b()) {
      if (!overlap->outstanding_) {
        overlap->outstanding_ = std::make_shared<Outstanding>();
      }
      found.push_back(overlap->outstanding_);
    }
  }
  return found;
}

void warn_of_waiting(Warnings& warnings, const char* victims) {
  warnings.add(std::string{victims} +
               " take too long: a model on their way waits inside b_transport, so their accesses "
               "were served one at a time. Annotate the delay, or adapt a memory with AtMemory");
}

} // namespace laegis
