#pragma once

#include "models/cxl/message.h"
#include "models/nvlink/peer_link.h"
#include "models/tlm/interposer.h"
#include "models/tlm/memory.h"
#include "platform/scenario/injection.h"

#include <set>

namespace laegis {

class SpdmAttacker;

/// A hostile hypervisor. It watches host memory's traffic and edits the messages that lie in
/// shared memory: a page for the CPU just after it lands, any other just before it is read.
class Injector : public Component {
public:
  struct Report {
    bool fired;
    bool blocked; // the message lay in private memory, so it could not be altered
    std::string outcome;
    Time time{}; // of the access that it fired on, from the start of the run
  };

  Injector(const sc_core::sc_module_name& name, Context& context,
           const std::vector<Injection>& injections);

  Interposer interposer() { return {in_, memory_}; }
  /// Gets onto the link of a CXL memory, if an injection aims there.
  void tap(Memory& memory);
  /// The same for a link between GPUs.
  void tap(PeerLink& link);
  Report report(std::size_t injection) const;

private:
  using Kind = Injection::Kind;
  using Stream = Injection::Target;

  /// A message, or the trailer that follows a page.
  struct MessageLocation {
    Stream stream;
    bool is_trailer;
    HostAddr address;
    Bytes size;
    Bytes stride; // to its neighbour in memory
  };
  struct Attack {
    Injection injection;
    std::optional<Count> victim{}; // the message's number
    std::array<HostAddr, 2> held{};
    std::string outcome{};
    bool blocked = false;
    Time time{};
    std::shared_ptr<SpdmAttacker> handshake{};
  };
  struct Traffic {
    Count messages = 0;
    std::array<std::vector<std::byte>, 2> previous; // the message and its trailer
  };

  Time transport(const Transaction& transaction, Time at);
  void before_read(const Transaction& transaction);
  void before_faults_read(HostAddr first, HostAddr end);
  void after_write(const Transaction& transaction);
  void on_message(const MessageLocation& location);
  void on_flits(cxl::Message& message);
  /// For a stream whose messages the attacker has in hand, whole.
  void on_wire(Stream stream, ByteSpan bytes, ByteSpan tag);
  void on_mailbox(HostAddr address, bool has_response);
  void note_fired(Attack& attack, std::string outcome) const;
  void alter(Attack& attack, const MessageLocation& location, const Traffic& traffic);
  void swap_with_next(Attack& attack, const MessageLocation& location, Count number);
  bool neighbour_is_pending(const MessageLocation& location);
  void attack_private(Attack& attack, const MessageLocation& location);

  std::vector<std::byte> peek(HostAddr address, Bytes size);
  /// Both return false if the memory controller refused.
  bool poke(HostAddr address, ByteView bytes);
  bool debug_access(tlm::tlm_command command, HostAddr address, ByteSpan bytes);

  Target in_;
  Initiator memory_{"memory"};
  std::vector<Attack> attacks_;
  std::map<Stream, Traffic> traffic_;
  std::set<HostAddr> pending_;               // where a message has been written and not yet read
  std::map<HostAddr, Bytes> fault_messages_; // each up to the ring's end
  std::optional<std::vector<std::byte>> first_request_; // with which every handshake begins
  Count handshakes_ = 0;
  std::map<HostAddr, Count> handshake_at_; // by its mailbox
  sc_core::sc_event written_;
  bool withholding_ = false;
  Time latest_access_{};
};

} // namespace laegis
