#include "firmware/uvm/preencrypt/fault_buffer_preencryption.h"

namespace laegis::uvm {
namespace {

const Registered fault_buffer_preencryption_registered =
    preencrypt_seam.add<FaultBufferPreencryption>(
        preencrypt_seam.model("fault-buffer"),
        "The pages that the entries left in the fault buffer "
        "would migrate, and then the rest of their blocks.");

} // namespace

void FaultBufferPreencryption::expect(std::vector<Forecast> forecasts) {
  forecasts_ = std::move(forecasts);
}

// The paper's unit of pre-encryption is a fault's whole block (its Section V-B).
std::optional<Forecast> FaultBufferPreencryption::next(Stager& stager) {
  if (std::optional<Forecast> expected = next_expected(stager)) {
    return expected;
  }
  for (const Forecast& forecast : forecasts_) {
    if (const PageMask pages = stager.candidates(forecast.block); pages.any()) {
      return Forecast{forecast.block, pages};
    }
  }
  return std::nullopt;
}

std::optional<Forecast> FaultBufferPreencryption::next_expected(const Stager& stager) const {
  for (const Forecast& forecast : forecasts_) {
    if (const PageMask pages = forecast.pages & stager.candidates(forecast.block); pages.any()) {
      return Forecast{forecast.block, pages};
    }
  }
  return std::nullopt;
}

} // namespace laegis::uvm
