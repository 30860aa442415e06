#include "models/cpu/memory_controller.h"

#include "models/cpu/cpu_parameters.h"

#include <algorithm>

namespace laegis {

MemoryController::MemoryController(const sc_core::sc_module_name& name, Context& context,
                                   Bytes memory_size)
    : Component(name, context), in("in", std::bind_front(&MemoryController::transport, this)),
      conversions("conversions", std::bind_front(&MemoryController::convert, this)),
      size_(memory_size), trust_domain_(context.config[trust_domain]),
      dma_policy_(dma_policy_seam.make(context.config, context.config)), sharing_(memory_size),
      secret_(memory_size) {}

Time MemoryController::transport(const Transaction& transaction, Time at) {
  if (!transaction.fits_in(size_)) {
    transaction.refuse("the address is past the end of host memory");
    return at;
  }
  const std::span pages = sharing_.over(transaction.address(), transaction.size());
  const auto private_pages = trust_domain_ ? std::ranges::count(pages, Sharing::td_private) : 0;
  const Requester requester = transaction.attributes.requester;
  const bool admitted = private_pages == 0 ||
                        (private_pages == std::ssize(pages) &&
                         (requester == Requester::trust_domain ||
                          (requester == Requester::device && dma_policy_->admits(transaction))));
  // A write that is refused has crossed the link all the same.
  if (!transaction.debug && (admitted || transaction.is_write())) {
    follow_secrets(transaction, private_pages > 0, at);
  }
  if (admitted) {
    transaction.attributes.key_id = private_pages == 0 ? 0 : td_key_id;
    return memory.forward(transaction, at);
  }
  if (requester == Requester::hypervisor && !transaction.is_write()) {
    std::ranges::fill(transaction.data(), std::byte{});
  } else {
    transaction.refuse(requester == Requester::trust_domain
                           ? "one access covers both private and shared pages"
                           : "the page is private to the TD");
  }
  return at;
}

void MemoryController::follow_secrets(const Transaction& transaction, bool is_private, Time at) {
  Attributes& attributes = transaction.attributes;
  const std::span pages = secret_.over(transaction.address(), transaction.size());
  if (!transaction.is_write()) {
    attributes.secret = std::ranges::find(pages, true) != pages.end();
  }
  const bool on_link = attributes.requester == Requester::device && !attributes.link_sealed;
  if (attributes.secret && (on_link || (transaction.is_write() && !is_private))) {
    context().probes.exposure({at, HostAddr{transaction.address()}, transaction.size(), on_link});
  }
  if (!transaction.is_write()) {
    return;
  }
  const bool replaces_all = transaction.size() == page_size * pages.size();
  if (attributes.secret || (replaces_all && attributes.requester == Requester::trust_domain)) {
    std::ranges::fill(pages, attributes.secret);
  }
}

Time MemoryController::convert(const Conversion& conversion, Time at) {
  std::ranges::fill(sharing_.over(conversion.first.value, conversion.size), conversion.sharing);
  return at;
}

} // namespace laegis
