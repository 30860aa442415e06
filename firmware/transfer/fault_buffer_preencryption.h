#pragma once

#include "firmware/transfer/preencrypt.h"

namespace laegis::uvm {

class FaultBufferPreencryption : public Preencryption {
public:
  explicit FaultBufferPreencryption(Context& /*context*/) {}

  void expect(std::vector<Forecast> forecasts) override;
  std::optional<Forecast> next(Stager& stager) override;

private:
  std::vector<Forecast> forecasts_;
};

} // namespace laegis::uvm
