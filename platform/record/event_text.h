#pragma once

#include "models/sim/probes.h"

#include <string>

/// What crosses the device interface, by the names that the register reference gives it.
namespace laegis {

std::string text_of(const RegisterAccess& access);
std::string text_of(const CommandEvent& event);
std::string text_of(const CustomCommandEvent& event);
std::string text_of(const CipherEvent& message);
std::string text_of(const BatchRecord& batch);

/// "fault", "channel" and its number, or what an extension calls it.
std::string name_of(const Interrupt& interrupt);

} // namespace laegis
