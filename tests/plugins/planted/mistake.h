#pragma once

#include "firmware/runtime/driver.h"

/// What plant.cmake adds to its copy of the minimal driver.
namespace planted {

inline const laegis::Choice mistake_key{
    {"driver", "planted"},
    "driver.mistake",
    {"none",
     "double-free",
     "wrong-size",
     "free-of-part",
     "never-allocated",
     "double-free-in-hbm",
     "seal-after-free",
     "overrun",
     "keeps-mapping",
     "dma-after-free",
     "dma-never-allocated",
     "free-when-queued",
     "free-while-copying",
     "leak",
     "no-invalidate",
     "invalidates-at-free",
     "late-invalidate",
     "polls-well",
     "polls-register",
     "polls-memory",
     "polls-interrupts",
     "polls-clock",
     "polls-variable"},
    "The mistake. 'late-invalidate' and 'polls-well' are none."};

inline std::string mistake;

inline laegis::Machine noting_mistake(laegis::Machine machine) {
  mistake = machine.context.config[mistake_key];
  return machine;
}

} // namespace planted
