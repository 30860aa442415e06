#include "firmware/runtime/driver_wrapper.h"
#include "firmware/uvm/peers/group_driver.h"

namespace laegis::uvm {
namespace {

std::unique_ptr<Driver> driver_for(Machine machine) {
  if (machine.gpu_count() > 1) {
    return std::make_unique<GroupDriver>(machine);
  }
  return std::make_unique<GpuDriver>(machine);
}

class UvmDriver : public Wrapper<Driver> {
public:
  explicit UvmDriver(Machine machine) : Wrapper(driver_for(machine)) {}
};

const Registered uvm_driver_registered = driver_seam.add<UvmDriver>(
    driver_model, "Demand paging after NVIDIA's UVM driver, with seams for its policies.");

} // namespace
} // namespace laegis::uvm
