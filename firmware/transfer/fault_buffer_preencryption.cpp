#include "firmware/transfer/fault_buffer_preencryption.h"

namespace laegis::uvm {
namespace {

const Registered registered = preencrypt_seam.add<FaultBufferPreencryption>(
    preencrypt_seam.model("fault-buffer"),
    "The pages that the entries left in the fault buffer would migrate.");

} // namespace

void FaultBufferPreencryption::expect(std::vector<Forecast> forecasts) {
  forecasts_ = std::move(forecasts);
}

std::optional<Forecast> FaultBufferPreencryption::next(Stager& stager) {
  for (const Forecast& forecast : forecasts_) {
    if (const PageMask pages = forecast.pages & stager.candidates(forecast.block); pages.any()) {
      return Forecast{forecast.block, pages};
    }
  }
  return std::nullopt;
}

} // namespace laegis::uvm
