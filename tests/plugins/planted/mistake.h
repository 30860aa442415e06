#pragma once

#include "firmware/runtime/driver.h"

#include <ctime>
#include <thread>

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
     "polls-variable",
     "waits-for-host"},
    "The mistake. 'late-invalidate', 'polls-well' and 'waits-for-host' are none."};

inline std::string mistake;

/// Sleeps while another thread of the host computes, until the process has had a second.
inline void wait_for_host() {
  std::thread([] {
    for (volatile int spin = 0; spin != 0 || std::clock() < CLOCKS_PER_SEC;) {
      spin = (spin + 1) % 1'000'000;
    }
  }).join();
}

inline laegis::Machine noting_mistake(laegis::Machine machine) {
  mistake = machine.context.config[mistake_key];
  return machine;
}

} // namespace planted
