#include "models/tlm/at/at_memory.h"

#include "models/tlm/at/at_requester.h"

namespace laegis {

AtMemory::AtMemory(const sc_core::sc_module_name& name, Context& context, Bytes size, Bursts bursts)
    : Memory(name, context), port_("port", std::bind_front(&AtMemory::transport, this),
                                   std::bind_front(&AtMemory::grant, this)),
      cells_(size, context.real_data()),
      requester_(std::make_unique<AtRequester>(*this, context, cells_.data(), bursts)) {
  if (!std::has_single_bit(bursts.smallest.value) || !std::has_single_bit(bursts.largest.value) ||
      bursts.smallest > bursts.largest || size % bursts.smallest != 0_B) {
    throw InputError(std::string{this->name()} +
                     ": an AtMemory's bursts are powers of two, the smallest first, and its size "
                     "is a multiple of that");
  }
  Overlap::needed = true;
}

AtMemory::~AtMemory() = default;

void AtMemory::adapt(TargetPort& target) { requester_->bind(target); }

Time AtMemory::transport(const Transaction& transaction, Time at) {
  if (!cells_.serve(transaction) || transaction.debug || transaction.attributes.idealised) {
    return at;
  }
  const Extent extent{transaction.address(), transaction.size(), nullptr};
  return requester_->request({&extent, 1}, transaction.is_write(), at, Overlap::of_caller());
}

bool AtMemory::grant(const Transaction& request, tlm::tlm_dmi& dmi) {
  dmi.allow_read_write();
  dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(cells_.data()));
  dmi.set_end_address(size().value - 1);
  request.attributes.meter = this;
  return true;
}

void AtMemory::note_written(std::span<const Extent> extents) {
  for (const Extent& extent : extents) {
    cells_.note_write(extent.address, extent.size,
                      extent.data != nullptr ? Content::bytes : Content::elided);
  }
}

Time AtMemory::book(std::span<const Extent> extents, bool write, Time at) {
  return requester_->request(extents, write, at, Overlap::of_caller());
}

} // namespace laegis
