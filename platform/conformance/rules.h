#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

namespace laegis::conformance {

/// Something that every component and driver must do.
struct Rule {
  std::string_view name;
  std::string_view statement;
};

namespace rules {

inline constexpr Rule runs{"data.runs", "a run neither crashes nor throws"};
inline constexpr Rule progress{"data.progress", "a run neither stalls nor loops for ever"};
inline constexpr Rule device_use{"data.device", "no device refuses a command or an access"};
inline constexpr Rule driver{"data.driver", "the driver misuses no memory, translation or poll"};
inline constexpr Rule tags{"data.tags", "a message that nobody altered verifies"};
inline constexpr Rule output{"data.output", "each workload's output equals its reference"};
inline constexpr Rule memory{"data.memory",
                             "a memory starts as zeros and returns what was written"};
inline constexpr Rule nonces{"audit.nonces", "under one key, a nonce seals at most one message"};
inline constexpr Rule plaintext{"audit.plaintext",
                                "no plaintext reaches shared memory or the link"};
inline constexpr Rule response{"tlm.response",
                               "a target sets the response, to an error if it cannot obey"};
inline constexpr Rule payload{"tlm.payload",
                              "a target changes neither the request nor a write's data"};
inline constexpr Rule time{"tlm.time", "a call does not end before it began"};
inline constexpr Rule debug{"tlm.debug", "debug transport takes no time and sees the same bytes"};
inline constexpr Rule dmi{"tlm.dmi", "a DMI grant covers its address and shows the same bytes"};
inline constexpr Rule request{"tlm.request",
                              "an initiator sends a fresh, complete payload from a thread"};
inline constexpr Rule repeat{"determinism.repeat", "two equal runs give the same result"};
inline constexpr Rule modes{"determinism.modes", "timing mode gives real mode's time and counters"};
inline constexpr Rule quantum{"determinism.quantum",
                              "the time is within 1% of that at a zero quantum"};
inline constexpr Rule pages_to_gpu{"injection.h2d", "an altered page for the GPU is never used"};
inline constexpr Rule pages_to_cpu{"injection.d2h", "an altered page for the CPU is never used"};
inline constexpr Rule commands{"injection.command",
                               "no push is obeyed that could have been altered"};
inline constexpr Rule faults{"injection.fault", "an altered fault entry is never used"};

inline constexpr std::array all{
    &runs,      &progress, &device_use,   &driver,       &tags,     &output, &memory,  &nonces,
    &plaintext, &response, &payload,      &time,         &debug,    &dmi,    &request, &repeat,
    &modes,     &quantum,  &pages_to_gpu, &pages_to_cpu, &commands, &faults};

} // namespace rules

/// Ends a run or a probe in which a rule was broken.
class Violation : public std::runtime_error {
public:
  Violation(const Rule& rule, const std::string& evidence)
      : runtime_error(evidence), rule_(&rule) {}

  const Rule& rule() const { return *rule_; }

private:
  const Rule* rule_;
};

} // namespace laegis::conformance
