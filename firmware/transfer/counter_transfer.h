#pragma once

#include "firmware/transfer/bounce_path.h"

namespace laegis::uvm {

/// Both ends count the pages of each channel and direction, and the count is the IV. So a page
/// can be sealed only when its place in the order is known.
class CounterTransfer : public Transfer {
public:
  CounterTransfer(const Parts& parts, Count pages_per_key);

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override;
  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override;

protected:
  BouncePath& path() { return path_; }

private:
  struct Stream {
    KeyId key;
    Nonce mask;
    Count pages = 0;
  };

  Protection protect(Direction direction, Count pages, Push& push);
  std::array<Stream, 2> start_streams(unsigned channel, Count generation) const;

  Machine machine_;
  BouncePath path_;
  Count pages_per_key_;
  Count& rotations_;
  std::vector<std::array<Stream, 2>> streams_; // by channel and direction
};

} // namespace laegis::uvm
