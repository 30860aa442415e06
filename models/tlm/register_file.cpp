#include "models/tlm/register_file.h"

#include <cstring>
#include <stdexcept>

namespace laegis {

RegisterFile::RegisterFile(const char* name)
    : Target(name, std::bind_front(&RegisterFile::access, this)) {}

void RegisterFile::add(const Register& reg, Read read, Write write) {
  if (!read != (reg.access == Register::Access::write) ||
      !write != (reg.access == Register::Access::read)) {
    throw std::logic_error(std::string{reg.name} + " has handlers that its access does not match");
  }
  registers_[reg.offset] = {std::move(read), std::move(write)};
}

Time RegisterFile::access(const Transaction& transaction, Time at) {
  std::uint64_t value = 0;
  const auto found = registers_.find(transaction.address());
  if (found == registers_.end() || transaction.size() != Bytes{sizeof value}) {
    transaction.refuse("there is no 64-bit register at this address");
    return at;
  }
  const Handlers& handlers = found->second;
  if (transaction.is_write() ? !handlers.write || transaction.debug : !handlers.read) {
    transaction.refuse("the register does not allow this access", tlm::TLM_COMMAND_ERROR_RESPONSE);
    return at;
  }
  if (!transaction.debug) {
    catch_up_to(at);
  }
  if (transaction.is_write()) {
    std::memcpy(&value, transaction.data().data(), sizeof value);
    handlers.write(value);
  } else {
    value = handlers.read();
    std::memcpy(transaction.data().data(), &value, sizeof value);
  }
  return at;
}

} // namespace laegis
