#include "models/sim/context.h"

#include "models/base/crypto/hash.h"

namespace laegis {
namespace {

const Choice data{every_model,
                  "data",
                  {"real", "timing"},
                  "Whether payload is moved, enciphered and verified, or only timed."};
const Param<Count> seed{every_model,
                        "seed",
                        "1",
                        {"0", "9223372036854775807"},
                        "Seeds the keys, the generated inputs and the random policies."};

} // namespace

bool Context::real_data() const { return config[data] == "real"; }

RandomStream Context::random(std::string_view name) const {
  return RandomStream{derive<std::uint64_t>(secret("random"), name)};
}

Key Context::secret(std::string_view name) const {
  const Count value = config[seed];
  return derive<Key>(bytes_of(value), name);
}

} // namespace laegis
