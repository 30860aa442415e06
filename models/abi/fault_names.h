#pragma once

#include "models/abi/fault_entry.h"

#include <string_view>

/// A fault entry's fields in words. An entry from shared memory may hold any value.
namespace laegis {

constexpr std::string_view name_of(AccessType access) {
  switch (access) {
  case AccessType::read: return "read";
  case AccessType::write: return "write";
  case AccessType::atomic: return "atomic";
  }
  return "unknown";
}

constexpr std::string_view name_of(FaultType type) {
  switch (type) {
  case FaultType::pde: return "no-directory";
  case FaultType::pte: return "no-page";
  case FaultType::read_only: return "read-only";
  }
  return "unknown";
}

} // namespace laegis
