#include "models/cpu/memory/memory_controller.h"

#include "models/cpu/cpu_parameters.h"

#include <algorithm>

namespace laegis {

namespace {

const Param<Time> conversion_call{
    every_model,
    "cpu.conversion_call",
    "0ns",
    {"0ns", "1s"},
    "What a TD pays to ask that a range of its pages become shared, or private again."};
const Param<Time> conversion_page{every_model,
                                  "cpu.conversion_page",
                                  "0ns",
                                  {"0ns", "1ms"},
                                  "What each page that changes adds to that."};

} // namespace

MemoryController::MemoryController(const sc_core::sc_module_name& name, Context& context,
                                   Bytes memory_size)
    : Component(name, context),
      in("in", [this](const Transaction& each, Time at) { return transport(each, at); }),
      conversions("conversions", std::bind_front(&MemoryController::convert, this)),
      inquiries("inquiries", std::bind_front(&MemoryController::answer, this)), size_(memory_size),
      trust_domain_(context.config[trust_domain]),
      dma_policy_(dma_policy_seam.make(context.config, context.config)), sharing_(memory_size),
      secret_(memory_size), owners_(memory_size), withheld_(context.probes.release) {
  memory.pass_discards_of(in);
  in.take_bursts();
}

Time MemoryController::transport(const Transaction& transaction, Time at) {
  if (!transaction.fits_in(size_)) {
    transaction.refuse("the address is past the end of host memory");
    return at;
  }
  const std::span pages = sharing_.over(transaction.address(), transaction.size());
  const auto private_pages = trust_domain_ ? std::ranges::count(pages, Sharing::td_private) : 0;
  const bool entitled = private_pages == 0 || may_reach_private_pages(transaction);
  const bool admitted = entitled && (private_pages == 0 || private_pages == std::ssize(pages));
  Attributes& attributes = transaction.attributes;
  attributes.ciphertext = admitted && private_pages > 0 &&
                          attributes.requester == Requester::device &&
                          dma_policy_->passes_ciphertext();
  if (!transaction.debug) {
    report_dma(transaction, admitted, at);
    track_plaintext(transaction, admitted, private_pages > 0, at);
    if (admitted && (!withheld_.empty() || attributes.withheld != nullptr)) {
      track_withheld(transaction, private_pages > 0, at);
    }
  }
  if (admitted) {
    const std::uint16_t key_id = has_tenants_ ? check_owner(transaction, at) : td_key_id;
    attributes.key_id = private_pages == 0 || attributes.ciphertext ? 0 : key_id;
    return pass_on(transaction, private_pages > 0, at);
  }
  if (attributes.requester == Requester::hypervisor && !transaction.is_write()) {
    std::ranges::fill(transaction.data(), std::byte{});
  } else {
    transaction.refuse(entitled ? "one access covers both private and shared pages"
                                : "the page is private to the TD");
  }
  return at;
}

// A cipher cuts what it gets by lines and pages, which would tear a burst.
inline Time MemoryController::pass_on(const Transaction& transaction, bool is_private, Time at) {
  return is_private && transaction.attributes.burst != nullptr
             ? memory.forward_in_pieces(transaction, at)
             : memory.forward(transaction, at);
}

inline void MemoryController::report_dma(const Transaction& transaction, bool admitted,
                                         Time at) const {
  const Attributes& attributes = transaction.attributes;
  const DmaKind kind = attributes.cargo;
  if (kind == DmaKind::other) {
    return;
  }
  const auto report = [&](Bytes offset, Bytes size, Time delay) {
    context().probes.dma(
        {at + delay, HostAddr{transaction.address()} + offset, size, transaction.is_write(),
         kind == DmaKind::page || kind == DmaKind::trailer || kind == DmaKind::operand, admitted,
         attributes.tenant});
  };
  if (const Burst* burst = attributes.burst) {
    for (std::size_t i = 0; i < burst->delays.size(); ++i) {
      report(burst->piece * i, burst->piece, burst->delays[i]);
    }
  } else {
    report(0_B, transaction.size(), {});
  }
}

bool MemoryController::may_reach_private_pages(const Transaction& transaction) const {
  const Requester requester = transaction.attributes.requester;
  return requester == Requester::trust_domain ||
         (requester == Requester::device && dma_policy_->admits(transaction));
}

void MemoryController::track_plaintext(const Transaction& transaction, bool admitted,
                                       bool is_private, Time at) {
  Attributes& attributes = transaction.attributes;
  const std::span pages = secret_.over(transaction.address(), transaction.size());
  const bool is_write = transaction.is_write();
  if (!is_write) {
    attributes.secret =
        admitted && !attributes.ciphertext && std::ranges::find(pages, true) != pages.end();
  }
  // A write that is refused has crossed the link all the same.
  const bool on_link = attributes.requester == Requester::device && !attributes.link_sealed;
  if (attributes.secret && (on_link || (is_write && !is_private))) {
    context().probes.exposure({at, HostAddr{transaction.address()}, transaction.size(), on_link});
  }
  if (on_link && (attributes.secret || attributes.ciphertext)) {
    context().probes.unauthenticated(
        {at, HostAddr{transaction.address()}, transaction.size(), true});
  }
  const bool replaces_all = attributes.requester == Requester::trust_domain &&
                            transaction.size() == page_size * pages.size();
  // Ciphertext under the TD's key will be read as the application's plaintext.
  const bool holds_secret = attributes.secret || attributes.ciphertext;
  if (is_write && admitted && (holds_secret || replaces_all)) {
    std::ranges::fill(pages, holds_secret);
  }
}

void MemoryController::track_withheld(const Transaction& transaction, bool is_private, Time at) {
  const HostAddr first{transaction.address()};
  const Attributes& attributes = transaction.attributes;
  const WithheldSeal* mark =
      attributes.requester == Requester::trust_domain ? attributes.withheld : nullptr;
  if (!transaction.is_write()) {
    withheld_.read(first, transaction.size(), mark, at);
  } else if (is_private) {
    withheld_.overwrite(first, transaction.size(), mark);
  } else if (mark != nullptr) {
    withheld_.release(*mark, at);
  }
}

Time MemoryController::answer(PageQuery& query, Time at) const {
  query.is_private = trust_domain_ && Bytes{query.first.value} < size_ &&
                     sharing_.of(query.first.value) == Sharing::td_private;
  query.withheld = withheld_.first_in(query.first, query.size);
  return at;
}

std::uint16_t MemoryController::check_owner(const Transaction& transaction, Time at) const {
  const Attributes& attributes = transaction.attributes;
  const std::span owners = owners_.over(transaction.address(), transaction.size());
  for (const unsigned owner : owners) {
    if (owner != 0 && owner - 1 != attributes.tenant && !transaction.debug &&
        attributes.requester != Requester::hypervisor) {
      context().probes.trespass(
          {at, HostAddr{transaction.address()}, owner - 1, attributes.tenant});
    }
  }
  return static_cast<std::uint16_t>(td_key_id +
                                    (owners.empty() ? 0 : std::max<int>(owners.front(), 1) - 1));
}

void MemoryController::assign(Conversion& conversion) {
  has_tenants_ = has_tenants_ || conversion.tenant > 0;
  const auto next = static_cast<std::uint8_t>(conversion.tenant + 1);
  HostAddr page = conversion.first;
  for (std::uint8_t& owner : owners_.over(page.value, conversion.size)) {
    if (const std::uint8_t last = std::exchange(owner, next); last != 0 && last != next) {
      conversion.inherited.push_back(page);
    }
    page += page_size;
  }
}

Time MemoryController::convert(Conversion& conversion, Time at) {
  assign(conversion);
  if (conversion.sharing == Sharing::shared) {
    const Bytes size = round_up(conversion.size, page_size);
    withheld_.read(conversion.first, size, nullptr, at);
    withheld_.overwrite(conversion.first, size, nullptr);
  }
  const std::span pages = sharing_.over(conversion.first.value, conversion.size);
  const Count changing =
      pages.size() - static_cast<Count>(std::ranges::count(pages, conversion.sharing));
  if (trust_domain_ && conversion.sharing == Sharing::shared) {
    // Without its key, what a private page held is no longer plaintext.
    const std::span secrets = secret_.over(conversion.first.value, conversion.size);
    for (std::size_t i = 0; i < pages.size(); ++i) {
      secrets[i] = secrets[i] && pages[i] == Sharing::shared;
    }
  }
  std::ranges::fill(pages, conversion.sharing);
  const Config& config = context().config;
  return trust_domain_ && changing > 0
             ? at + config[conversion_call] + times(config[conversion_page], changing)
             : at;
}

} // namespace laegis
