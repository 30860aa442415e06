#include "models/cxl/ddr.h"
#include "models/cxl/link_direction.h"
#include "models/tlm/deferred_checks.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/sparse_memory.h"

#include <cstring>

namespace laegis::cxl {
namespace {

class CxlMemory : public Memory, public DeferredChecks, public Tappable {
public:
  CxlMemory(const sc_core::sc_module_name& name, Context& context)
      : Memory(name, context),
        port_("port", [this](const Transaction& each, Time at) { return transport(each, at); }),
        cells_(context.config[host_capacity], context.real_data()), ddr_(context),
        down_(context, Direction::h2d), up_(context, Direction::d2h) {
    cells_.take_discards_of(port_);
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return cells_.size(); }

  std::optional<Failure> finish_checks() override {
    const std::optional<Failure> failure = down_.ide().drain();
    return failure ? failure : up_.ide().drain();
  }

  void tap(const Tap& tap) override {
    down_.tap(tap);
    up_.tap(tap);
  }

private:
  Time transport(const Transaction& transaction, Time at) {
    const Attributes& attributes = transaction.attributes;
    if (transaction.debug || attributes.idealised || !transaction.fits_in(size())) {
      cells_.serve(transaction);
      return at;
    }
    const HostAddr address{transaction.address()};
    if (attributes.in_module) {
      cells_.serve(transaction);
      return ddr_.access({address, transaction.size()}, transaction.is_write(), {at, at}).last;
    }
    const Time done =
        transaction.is_write() ? write(transaction, address, at) : read(transaction, address, at);
    down_.ide().raise_failure();
    up_.ide().raise_failure();
    return done;
  }

  Time read(const Transaction& transaction, HostAddr address, Time at) {
    const Bytes size = transaction.size();
    const BurstTimes asked = down_.send(address, size, {}, {at, at}).time;
    cells_.serve(transaction);
    const ByteSpan buffer = transaction.data();
    const auto [arrived, data] =
        up_.send(address, size, buffer, ddr_.access({address, size}, false, asked));
    if (data.data() != buffer.data()) {
      std::ranges::copy(data, buffer.begin());
    }
    return arrived.last;
  }

  Time write(const Transaction& transaction, HostAddr address, Time at) {
    const Bytes size = transaction.size();
    const auto [arrived, data] = down_.send(address, size, transaction.data(), {at, at});
    store(transaction, data);
    return up_.send(address, size, {}, ddr_.access({address, size}, true, arrived)).time.last;
  }

  /// Zeros and elided pages keep their mark, unless the wire has changed them.
  void store(const Transaction& transaction, ByteView arrived) {
    const ByteView sent = transaction.data();
    if (arrived.data() == sent.data() ||
        std::memcmp(arrived.data(), sent.data(), sent.size()) == 0) {
      cells_.serve(transaction);
    } else {
      std::ranges::copy(arrived, cells_.data() + transaction.address());
      cells_.note_write(transaction.address(), transaction.size(), Content::bytes);
    }
  }

  Target port_;
  SparseMemory cells_;
  Ddr ddr_;
  LinkDirection down_;
  LinkDirection up_;
};

const Registered cxl_memory_registered = host_memory_seam.add<CxlMemory>(
    model, "A CXL.mem device: DDR5 behind a link of 68-byte flits, with or without IDE.");

} // namespace
} // namespace laegis::cxl
