#include "models/pcie/link.h"

#include <cmath>

namespace {

using namespace laegis;

const Model flaky = link_seam.model("flaky", "pcie");
const Param<Count> errors{flaky,
                          "pcie.errors_per_million",
                          "1000",
                          {"0", "100000"},
                          "Of a million TLPs, how many arrive with a bad CRC."};
const Param<Time> recovery{
    flaky, "pcie.recovery", "200ns", {"0ns", "1ms"}, "What a retry takes besides its round trip."};

/// A transfer with a bad TLP is answered with a NAK, and starts again a round trip later. The stock
/// link carries the attempt that succeeds, so other transfers may use the wire meanwhile.
class Retries {
public:
  Retries(Link& link, Context& context)
      : soundness_(1 - static_cast<double>(context.config[errors]) / 1e6),
        penalty_(2 * context.config.get<Time>("pcie.latency") + context.config[recovery]),
        max_payload_(context.config.get<Bytes>("pcie.max_payload")),
        random_(context.random("link errors")), retries_(context.stats.counter("pcie.retries")) {
    for (Target* end : {&link.from_host, &link.from_device}) {
      end->intercept([this](const Transaction& transaction, Time at, const Target::Handler& stock) {
        while (!transaction.debug && is_damaged(transaction.size())) {
          ++retries_;
          at += penalty_;
        }
        return stock(transaction, at);
      });
    }
  }

private:
  bool is_damaged(Bytes size) {
    constexpr Count scale = 1'000'000'000;
    const double sound = std::pow(soundness_, divide_up(size, max_payload_));
    return static_cast<double>(random_.below(scale, draws_++)) >= sound * scale;
  }

  double soundness_; // of one TLP
  Time penalty_;
  Bytes max_payload_;
  RandomStream random_;
  Count draws_ = 0;
  Count& retries_;
};

const Registered registered =
    link_seam.wrap<Retries>(flaky, "PCI Express with errors and retries.");

} // namespace
