#pragma once

#include "models/abi/registers.h"
#include "models/tlm/sockets.h"

#include <map>

namespace laegis {

/// A target socket with registers behind it. An access first waits for the kernel's time to reach
/// its own, so that it sees and changes the device as it then is.
class RegisterFile : public Target {
public:
  using Read = std::function<std::uint64_t()>; // must have no side effects
  using Write = std::function<void(std::uint64_t)>;

  explicit RegisterFile(const char* name);

  void add(const Register& reg, Read read, Write write = {});
  void add_constant(const Register& reg, std::uint64_t value) {
    add(reg, [value] { return value; });
  }

private:
  struct Handlers {
    Read read;
    Write write;
  };

  Time access(const Transaction& transaction, Time at);

  std::map<std::uint64_t, Handlers> registers_;
};

} // namespace laegis
