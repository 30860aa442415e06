#pragma once

#include "models/abi/content.h"
#include "models/base/util/bytes.h"

#include <tlm>

namespace laegis {

struct WithheldSeal;

enum class Requester : std::uint8_t { device, trust_domain, hypervisor };

/// What a device's DMA is for. Only monitors, fault injection and a link's arbiter look at it.
enum class DmaKind : std::uint8_t {
  other,
  page,
  trailer,
  push_header,
  push,
  semaphore,
  fault,
  remote,
  operand, // of a command, by a unit that says no more
  attestation
};
using Cargo = DmaKind; // its name in 0.1

/// A stretch of memory, and the initiator's bytes for it: null if they are elided.
struct Extent {
  std::uint64_t address;
  Bytes size;
  std::byte* data;
};

class Target;

/// A memory that grants DMI may offer this, so that direct accesses still contend for it.
class DmiMeter {
public:
  virtual ~DmiMeter() = default;
  /// Their bytes have changed, or are now elided. A cache may book the write much later.
  virtual void note_written(std::span<const Extent> /*extents*/) {}
  /// Returns the time at which the last extent is done.
  virtual Time book(std::span<const Extent> extents, bool write, Time at) = 0;
  /// Whether booking one extent does all that a transaction to `port` would.
  virtual bool books_as(const Target& /*port*/) const { return false; }
};

/// Makes one write stand for several of the same size, at adjacent addresses.
struct Burst {
  Bytes piece;
  std::span<const Time> delays; // each one's, from the transaction's time
};

/// Any target may ignore all of these.
struct Attributes {
  Requester requester = Requester::device; // set by the initiator, and by the link for DMA
  Content content = Content::bytes;        // set by whoever supplies the data
  DmaKind cargo = DmaKind::other;          // set by the initiator
  bool secret = false;        // set with `content`: the bytes came from the application's plaintext
  bool idealised = false;     // set by the initiator: a memory should book no time for it
  bool link_sealed = false;   // set by a link that enciphered and authenticated it on the wire
  bool ciphertext = false;    // set by a memory's controller: the bytes stay as they are enciphered
  bool in_module = false;     // set by an engine inside a memory module: it does not cross the link
  std::uint16_t key_id = 0;   // set by the memory controller; 0 is no encryption
  std::string_view refusal{}; // set by a target that answers with an error
  DmiMeter* meter = nullptr;  // set by a target that grants DMI
  /// Set with `content`: the bytes are that message's. A model only passes it on.
  const WithheldSeal* withheld = nullptr;
  std::uint8_t tenant = 0; // set by a core, or for a device by its PCI function
  /// Set by the initiator. Only a Target that calls `take_bursts` sees one.
  const Burst* burst = nullptr;
};

/// The platform's one extension.
struct Sideband : tlm::tlm_extension<Sideband>, Attributes {
  tlm::tlm_extension_base* clone() const override { return new Sideband(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = dynamic_cast<const Sideband&>(other);
  }
};

} // namespace laegis
