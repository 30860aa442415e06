#pragma once

#include "firmware/uvm/core/transfer.h"

namespace laegis::uvm {

/// Pages of one block.
struct Forecast {
  VirtAddr block;
  PageMask pages;
};

/// Says what the helpers seal next.
class Preencryption {
public:
  virtual ~Preencryption() = default;

  /// False if no helper is to be started.
  virtual bool enabled() const { return true; }

  /// A kernel has been launched with these pointers.
  virtual void launched(std::span<const VirtAddr> /*arguments*/) {}
  /// What the batch in hand will migrate, once it is sorted.
  virtual void servicing(std::vector<Forecast> /*batch*/) {}
  /// What the faults left over from a batch would migrate. It replaces the last such news.
  virtual void expect(std::vector<Forecast> /*forecasts*/) {}

  /// Some of the stager's candidates, of which a helper may seal the lowest run; or nothing.
  virtual std::optional<Forecast> next(Stager& stager) = 0;
};

inline const Seam<Preencryption, Context&> preencrypt_seam{
    driver_model, "driver.preencrypt", "none", "Which pages are sealed before the GPU asks."};

} // namespace laegis::uvm
