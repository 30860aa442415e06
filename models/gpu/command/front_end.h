#pragma once

#include "models/abi/push.h"
#include "models/gpu/key_port.h"
#include "models/sim/aes_unit.h"
#include "models/tlm/component.h"
#include "models/tlm/register_file.h"

#include <deque>

namespace laegis {

/// Fetches each channel's pushes, opens them, and hands their commands to the other units.
class FrontEnd : public Component {
public:
  FrontEnd(const sc_core::sc_module_name& name, Context& context, bool has_peer_link = false);

  /// Peers are numbered in the order of these calls. `latency` is what a semaphore takes to cross.
  void add_peer(const FrontEnd& peer, Time latency) { peers_.emplace_back(&peer, latency); }

  /// As a reset begins: it takes no more pushes, and blocks the caller until it has done the rest.
  void halt();

  RegisterFile registers{"registers"};
  KeyPort keys;
  Initiator host{"host"};
  std::deque<Caller<CommandRequest>> copy_engines;
  Caller<CommandRequest> gmmu{"gmmu"};
  Caller<CommandRequest> sms{"sms"};
  Caller<CommandRequest> iv_store{"iv_store"};
  Caller<CommandRequest> gsp{"gsp"};
  Caller<CommandRequest> memory_encryption{"memory_encryption"};
  Caller<CustomRequest> extension{"extension"};

  /// The most that PAGING_UNIT may be, which the copy engines decide.
  Bytes largest_unit = page_size;

private:
  struct Channel {
    unsigned index = 0;
    Caller<CommandRequest>* engine = nullptr;
    bool serves_copies = false; // the application's own
    HostAddr ring;
    Count slots = push::ring_slots;
    Count put = 0;
    Count get = 0;
    bool is_idle = false;
    std::vector<std::byte> fetched;
    LocalClock clock;
    sc_core::sc_event doorbell;
    sc_core::sc_event completed;
    std::optional<cmd::Acquire> acquiring;
  };

  class Pipeline;

  Channel& add_channel(const std::string& engine = "");
  void divide_ring(Channel& channel, Count slots);
  void set_paging_unit(Bytes unit);
  void ring_doorbell(Channel& channel, Count put);
  [[noreturn]] void run(Channel& channel);
  std::vector<cmd::AnyCommand> fetch(Channel& channel, Count number);
  void execute(Channel& channel, const std::vector<cmd::AnyCommand>& commands);
  void execute(Channel& channel, const cmd::Command& command, Pipeline& pipeline);
  Time dispatch(Channel& channel, CommandRequest& request, Time at);
  void acquire(Channel& channel, const cmd::Acquire& command);
  void release(Channel& channel, Count number);
  void report_depth(const Channel& channel) const;

  AesUnit aes_;
  bool sealed_;
  bool is_halted_ = false;
  Time command_time_;
  Time doorbell_time_;
  Bytes paging_unit_ = page_size;
  Count& pushes_;
  std::vector<std::byte> ciphertext_;
  std::deque<Channel> channels_;
  std::vector<std::pair<const FrontEnd*, Time>> peers_;
};

} // namespace laegis
