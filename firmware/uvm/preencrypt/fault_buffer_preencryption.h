#pragma once

#include "firmware/uvm/core/preencrypt.h"

namespace laegis::uvm {

class FaultBufferPreencryption : public Preencryption {
public:
  explicit FaultBufferPreencryption(Context& /*context*/) {}

  void expect(std::vector<Forecast> forecasts) override;
  std::optional<Forecast> next(Stager& stager) override;

protected:
  /// Only the pages that were forecast.
  std::optional<Forecast> next_expected(const Stager& stager) const;

private:
  std::vector<Forecast> forecasts_;
};

} // namespace laegis::uvm
