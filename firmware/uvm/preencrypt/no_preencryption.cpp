#include "firmware/uvm/core/preencrypt.h"

namespace laegis::uvm {
namespace {

class NoPreencryption : public Preencryption {
public:
  explicit NoPreencryption(Context& /*context*/) {}

  bool enabled() const override { return false; }
  std::optional<Forecast> next(Stager& /*stager*/) override { return std::nullopt; }
};

const Registered no_preencryption_registered = preencrypt_seam.add<NoPreencryption>(
    preencrypt_seam.model("none"), "Every page is sealed on demand.");

} // namespace
} // namespace laegis::uvm
