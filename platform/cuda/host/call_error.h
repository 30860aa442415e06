#pragma once

#include "platform/cuda/abi/protocol.h"

#include <stdexcept>

namespace laegis::cuda {

/// The program's call fails as CUDA's would, and the program goes on.
class CallError : public std::runtime_error {
public:
  CallError(Error code, const std::string& cause) : std::runtime_error(cause), code_(code) {}
  Error code() const { return code_; }

private:
  Error code_;
};

} // namespace laegis::cuda
