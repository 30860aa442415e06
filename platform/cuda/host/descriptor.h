#pragma once

#include <unistd.h>

#include <system_error>
#include <utility>

namespace laegis::cuda {

template <class T>
T or_throw(T result, const char* action) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), action);
  }
  return result;
}

/// An open file, which it closes.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  int get() const { return number_; }

private:
  int number_ = -1;
};

} // namespace laegis::cuda
