#pragma once

#include "models/base/config/former_value.h"

namespace laegis {

/// Scales all that a cipher costs at once.
class CipherSpeed {
public:
  /// Each cipher declares it for itself.
  struct Parameter {
    explicit Parameter(Model owner)
        : percent(owner, "cpu.cipher.speed_percent", "100", {"1", "100000"},
                  "At 200 the cipher is twice as fast: its rates double, and its times halve."),
          former(owner, percent.key(), "100") {}

    Param<Count> percent;
    FormerValue former;
  };

  CipherSpeed(const Config& config, const Parameter& parameter)
      : percent_(config[parameter.percent]) {}

  Rate operator()(Rate rate) const { return {rate.bytes_per_second * percent_ / 100}; }
  Time operator()(Time time) const { return time * 100 / static_cast<Time::rep>(percent_); }

private:
  Count percent_;
};

} // namespace laegis
