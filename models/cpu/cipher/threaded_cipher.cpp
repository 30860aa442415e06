#include "models/cpu/cipher/cipher.h"
#include "models/cpu/cipher/software_cost.h"
#include "models/cpu/cpu_parameters.h"

namespace laegis {
namespace {

const Model threads = cipher_seam.model("threads");
const SoftwareCost::Parameters threaded_parameters{threads};
const Param<Count> workers{
    threads, "cpu.cipher.threads", "4", {"1", "1024"}, "Worker threads, at most one to a core."};
const Param<Bytes> chunk{threads,
                         "cpu.cipher.chunk",
                         "512KiB",
                         {"4KiB", "1GiB"},
                         "A call is shared out in pieces of this size, so a page gains nothing."};
const Param<Rate> peak_rate{threads,
                            "cpu.cipher.peak_rate",
                            "7GB/s",
                            {"1MB/s", "10TB/s"},
                            "The most that the workers reach together."};
const Param<Time> dispatch{threads,
                           "cpu.cipher.dispatch",
                           "230us",
                           {"0ns", "10ms"},
                           "Starting and joining the workers, for each contiguous run of pages."};

class ThreadedCipher : public Cipher {
public:
  ThreadedCipher(const sc_core::sc_module_name& name, Context& context)
      : Cipher(name, context), core_(context, threaded_parameters),
        workers_(std::min(context.config[workers], context.config[core_count])),
        chunk_(context.config[chunk]), peak_(core_.speed(context.config[peak_rate])),
        dispatch_(core_.speed(context.config[dispatch])) {}

private:
  Time cost(const Work& work, Time /*at*/) override {
    const Count busy = std::clamp<Count>(divide_up(work.bytes, chunk_ * work.calls), 1, workers_);
    const Rate each = work.in_user_space ? core_.user_rate : core_.rate;
    const Rate rate{std::min(each.bytes_per_second * busy, peak_.bytes_per_second)};
    return (work.is_control ? Time{} : dispatch_) +
           times(core_.per_call, work.in_user_space ? 0 : work.calls) + work.bytes / rate +
           core_.stall(Bytes{work.bytes.value / busy}, work.reads_uncached, work.writes_uncached);
  }

  SoftwareCost core_;
  Count workers_;
  Bytes chunk_;
  Rate peak_;
  Time dispatch_;
};

const Registered threaded_cipher_registered = cipher_seam.add<ThreadedCipher>(
    threads, "Software on worker threads, which pays off on large buffers only.");

} // namespace
} // namespace laegis
