#include "models/gpu/encryption/cipher_blocks.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/encryption/pssm/metadata_traffic.h"
#include "models/gpu/encryption/pssm/sector_cipher.h"
#include "models/gpu/gpu_parameters.h"

#include <mutex>

namespace laegis::pssm {
namespace {

const Param<Count> partition_count{model,
                                   "gpu.memory_encryption.partitions",
                                   "32",
                                   {"1", "256"},
                                   "Memory partitions, each with its own engine and caches."};
const Param<Cycles> pad_latency{model,
                                "gpu.memory_encryption.pad_latency",
                                "40cycles",
                                {"0cycles", "1000000cycles"},
                                "From a counter to its pad."};

using Page = SectorCipher::Page;
using StripeSegment = Partitions::StripeSegment;

/// Counter mode in hardware, for all that any unit keeps in HBM.
class Pssm : public HbmEncryption {
public:
  Pssm(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : HbmEncryption(name, context, hbm), port_("port", std::bind_front(&Pssm::transport, this)),
        partitions_(context.config[partition_count], hbm.size()), counters_(partitions_),
        cipher_(context, counters_, hbm.size()),
        metadata_(context, partitions_, memory, hbm.size()),
        usable_(hbm.size() - metadata_.reserved()),
        pad_latency_(context.config[pad_latency] / context.config[gpu_clock]),
        real_data_(context.real_data()),
        overflows_(context.stats.counter("gpu.memory_encryption.overflows")) {}

  TargetPort& port() override { return port_; }
  Bytes reserved() const override { return metadata_.reserved(); }
  Protection protection() const override { return Protection::authenticated; }

private:
  Time serve(MemoryAccess& request, Time at) override {
    for (const Extent& extent : request.extents) {
      if (extent.address >= usable_.value) {
        device_error(name(), "a kernel's page is mapped past the end of the memory",
                     extent.address);
      }
    }
    return perform(request, Page::elided, at);
  }

  Time transport(const Transaction& transaction, Time at) {
    if (!transaction.fits_in(usable_)) {
      transaction.refuse("the address is past the end of the memory");
      return at;
    }
    const bool write = transaction.is_write();
    if (transaction.size() == 0_B || !(write || transaction.payload.is_read())) {
      return at;
    }
    Content& content = transaction.attributes.content;
    Extent extent{transaction.address(), transaction.size(), transaction.data().data()};
    if (!write) {
      content = cipher_.page_at(extent.address) == Page::elided ? Content::elided : Content::bytes;
    }
    const bool only_clears = !real_data_ && content == Content::zeros &&
                             extent.address % page_size.value == 0 && extent.size == page_size;
    if (only_clears || content == Content::elided) {
      extent.data = nullptr;
    }
    const Access access{
        write ? AccessType::write : AccessType::read, {}, extent.size, 1, {}, nullptr, extent.data};
    const MemoryAccess request{access, {&extent, 1}};
    if (!transaction.debug) {
      return perform(request, only_clears ? Page::blank : Page::elided, at);
    }
    if (extent.data != nullptr) {
      debug(request);
    }
    return at;
  }

  /// A write without bytes leaves its pages as `unstored`.
  Time perform(const MemoryAccess& request, Page unstored, Time at) {
    const std::scoped_lock alone{busy_}; // an HBM may wait, and let another unit in
    const AccessType type = request.access.type;
    blocks_.cover(request);
    for (const Extent& extent : request.extents) {
      metadata_.look_up(extent, type);
    }
    const Time ready = load(type == AccessType::write ? blocks_.partial() : blocks_.all(), at);
    if (request.access.buffer != nullptr) {
      for (const Extent& sectors : blocks_.lines()) {
        cipher_.decipher(sectors);
      }
      blocks_.exchange(request);
    }
    return type == AccessType::read ? ready : store(unstored, ready);
  }

  /// Pads are made while the data is on its way, once their counters are at hand.
  Time load(std::span<const Extent> extents, Time at) {
    const Time pads = metadata_.fetch_counters(at) + pad_latency_;
    const Time data =
        extents.empty() ? at : memory.transfer(extents, AccessType::read, nullptr, at);
    metadata_.finish(at);
    for (const Extent& extent : extents) {
      if (const auto altered =
              extent.data != nullptr ? cipher_.find_altered(extent) : std::nullopt) {
        throw RunError(
            {Status::integrity_failure, name(), "a sector of HBM does not match its MAC", altered});
      }
    }
    return std::max(pads, data);
  }

  Time store(Page unstored, Time at) {
    // An overflow must not re-encrypt what is about to be replaced.
    for (const Extent& extent : blocks_.all()) {
      extent.data != nullptr ? cipher_.make_blank(extent) : cipher_.drop_pages(extent, unstored);
    }
    for (const Extent& extent : blocks_.all()) {
      partitions_.for_each_segment(extent, [&](const StripeSegment& segment) {
        at = counters_.would_overflow(segment) ? reencrypt_group(segment, at) : at;
      });
      partitions_.for_each_segment(
          extent, [&](const StripeSegment& segment) { counters_.increment_minors(segment); });
      report_pads(extent, at);
    }
    for (const Extent& sectors : blocks_.lines()) {
      cipher_.seal(sectors);
    }
    return memory.transfer(blocks_.all(), AccessType::write, nullptr, at);
  }

  Time reencrypt_group(const StripeSegment& segment, Time at) {
    ++overflows_;
    std::array<std::byte, counter_group.value> room{};
    std::array<Extent, counter_group / stripe> stripes{};
    for (Count i = 0; i < stripes.size(); ++i) {
      const Bytes local = counter_group * (segment.local / counter_group) + stripe * i;
      const std::uint64_t address = partitions_.global(segment.partition, local).value;
      const bool has_bytes = cipher_.page_at(address) == Page::sealed;
      stripes[i] = {address, stripe, has_bytes ? &room[(stripe * i).value] : nullptr};
      metadata_.look_up(stripes[i], AccessType::atomic);
    }
    const Time ready = load(stripes, at);
    for (const Extent& each : stripes) {
      if (each.data != nullptr) {
        cipher_.decipher(each);
      }
    }
    counters_.increment_major(segment);
    for (const Extent& each : stripes) {
      report_pads(each, ready);
      if (each.data != nullptr) {
        cipher_.reseal(each);
      }
    }
    return memory.transfer(stripes, AccessType::write, nullptr, ready);
  }

  void report_pads(const Extent& extent, Time at) {
    if (context().probes.pad.has_listeners()) {
      context().probes.pad({at, name(), extent.address, sector, counters_.of(extent)});
    }
  }

  /// Checks no MAC, and raises no counter.
  void debug(const MemoryAccess& request) {
    CipherBlocks blocks{sector, sector};
    blocks.cover(request);
    const Extent& sectors = blocks.lines().front();
    memory.read_untimed(sectors.address, {sectors.data, sectors.size.value});
    cipher_.decipher(sectors);
    blocks.exchange(request);
    if (request.access.type == AccessType::write) {
      cipher_.seal(sectors);
      memory.write_untimed(sectors.address, {sectors.data, sectors.size.value});
    }
  }

  Target port_;
  Partitions partitions_;
  SplitCounters counters_;
  SectorCipher cipher_;
  MetadataTraffic metadata_;
  CipherBlocks blocks_{sector, sector};
  sc_core::sc_mutex busy_{"busy"};
  Bytes usable_;
  Time pad_latency_;
  bool real_data_;
  Count& overflows_;
};

const Registered pssm_registered = hbm_encryption_seam.add<Pssm>(
    model, "PSSM: counter mode and MACs in each memory partition, with sectored metadata caches.");

} // namespace
} // namespace laegis::pssm
