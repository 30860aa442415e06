#pragma once

#include "models/sim/probes.h"

#include <string>

/// What crosses the device interface, by the names that the register reference gives it.
namespace laegis {

std::string text_of(const RegisterAccess& access);
std::string text_of(const CommandEvent& event);
std::string text_of(const CipherEvent& message);
std::string text_of(const BatchRecord& batch);

/// "fault", or "channel" and its number.
std::string name_of_vector(unsigned vector);

} // namespace laegis
