#include "models/cpu/cipher/cipher.h"
#include "models/cpu/cipher/cipher_speed.h"
#include "models/cpu/cpu_parameters.h"
#include "models/tlm/occupancy.h"

namespace laegis {
namespace {

const Model hardware = cipher_seam.model("hardware");
const Param<Time> setup{hardware,
                        "cpu.cipher.setup",
                        "2us",
                        {"0ns", "10ms"},
                        "What the calling core takes to reconfigure the engine, for each call."};
const Param<Cycles> fill{hardware,
                         "cpu.cipher.fill",
                         "40cycles",
                         {"0cycles", "100000cycles"},
                         "Depth of the engine's pipeline."};
const Param<Bytes> width{hardware,
                         "cpu.cipher.bytes_per_cycle",
                         "16B",
                         {"1B", "4KiB"},
                         "Throughput of the engine, which all threads share."};
const CipherSpeed::Parameter hardware_speed{hardware};

class HardwareCipher : public Cipher {
public:
  HardwareCipher(const sc_core::sc_module_name& name, Context& context)
      : Cipher(name, context), speed_(context.config, hardware_speed),
        setup_(speed_(context.config[setup])),
        fill_(speed_(context.config[fill] / context.config[cpu_clock])),
        rate_(speed_(Rate{context.config[width].value * context.config[cpu_clock].hertz})),
        engine_(context.stats.timer("cpu.cipher.engine.busy_ns")) {}

private:
  Time cost(const Work& work, Time at) override {
    const Time streaming = Bytes{work.bytes.value / work.calls} / rate_;
    Time done = at;
    for (Count call = 0; call < work.calls; ++call) {
      done = engine_.book(done + setup_, streaming) + fill_;
    }
    return done - at;
  }

  CipherSpeed speed_;
  Time setup_;
  Time fill_;
  Rate rate_;
  Occupancy engine_;
};

const Registered hardware_cipher_registered =
    cipher_seam.add<HardwareCipher>(hardware, "TME-MK's AES engine, borrowed for GCM.");

} // namespace
} // namespace laegis
