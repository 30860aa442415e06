#pragma once

#include "models/abi/commands.h"
#include "models/abi/content.h"
#include "models/abi/iv_entry.h"
#include "models/abi/keys.h"
#include "models/abi/registers.h"
#include "models/base/util/instance.h"

#include <functional>
#include <optional>
#include <vector>

namespace laegis {

/// Something that monitors can listen to. Listening never changes a run's time.
template <class Event>
class Probe {
public:
  void listen(std::function<void(const Event&)> listener) {
    listeners_.push_back(std::move(listener));
  }
  /// It does not hear the events that inner scopes pass on, such as another GPU's.
  void listen_to_own(std::function<void(const Event&)> listener) {
    listen([this, heard = std::move(listener)](const Event& event) {
      if (origin_.empty()) {
        heard(event);
      }
    });
  }
  /// While a listener hears an event: the instance that passed it on, or nothing.
  std::string_view origin() const { return origin_; }
  /// Whether an event that is costly to make is worth making.
  bool has_listeners() const {
    return !listeners_.empty() || (outer_ != nullptr && outer_->has_listeners());
  }
  bool heard() const { return has_listeners(); } // its name in 0.1
  void operator()(const Event& event) const {
    for (const auto& listener : listeners_) {
      listener(event);
    }
    if (outer_ != nullptr && outer_->has_listeners()) {
      pass_on_(event);
    }
  }

private:
  friend struct Probes;

  const Probe* outer_ = nullptr;
  mutable std::string_view origin_;
  std::function<void(const Event&)> pass_on_;
  std::vector<std::function<void(const Event&)>> listeners_;
};

/// A stretch of work on one track of the timeline.
struct Span {
  std::string_view track;
  std::string_view name;
  Time start;
  Time end;
};

struct BatchRecord {
  Time start{};
  Count buffered = 0; // entries in the fault buffer
  Count faults = 0;   // entries fetched
  Count pages = 0;    // pages made resident, by copy or by zeroing
  Time fetch{};
  Time prepare{};
  Time evict{};
  Time transfer{};
  Time replay{};
};

/// Everything about an AES-GCM message but its key and its bytes.
struct Envelope {
  Nonce nonce;
  ByteView aad;
  unsigned channel = 0;
  std::optional<VirtAddr> address{};
  std::optional<BlockId> bank_id{}; // if set, it replaces the tag's last 19 bits
  Content content = Content::bytes;
  /// The engine vouches that a CiphertextRelease follows if the message gets out.
  bool withheld = false;
};

/// A message as a cipher engine made it or received it.
struct CipherEvent {
  Time time;
  std::string_view engine;
  const SessionKey& key;
  const Envelope& envelope;
  ByteView ciphertext;
  const Tag& trailer;
  bool accepted = true;
};

/// The GPU's front end starts a command.
struct CommandEvent {
  Time time;
  unsigned channel;
  const cmd::Command& command;
  Count push = 0; // its number on the channel
};

/// The front end has finished a push, and releases its semaphore.
struct PushCompletion {
  Time time;
  unsigned channel;
  Count push;
};

/// A CommandEvent for a command of the GPU's extension.
struct CustomCommandEvent {
  Time time;
  unsigned channel;
  const cmd::Info& info;
  std::span<const std::uint64_t> fields;
};

/// One of the GPU's units reads or writes host memory.
struct DmaAccess {
  Time time;
  HostAddr address;
  Bytes size;
  bool is_write;
  bool is_copy; // for a command, and not of a ring
  bool is_admitted;
  unsigned tenant = 0; // whose GPU it is
};

/// One tenant's core or GPU has reached another's page of host memory.
struct Trespass {
  Time time;
  HostAddr address;
  unsigned owner;
  unsigned intruder;
};

/// Bytes of HBM have crossed the link between two GPUs in clear.
struct PeerExposure {
  Time time;
  Bytes size;
};

/// The application's plaintext has crossed the link, or is in memory that the hypervisor reads.
struct Exposure {
  Time time;
  HostAddr address;
  Bytes size;
  bool on_link;
};

/// An encryption of HBM has let a kernel's access pass as it is.
struct PlaintextInHbm {
  Time time;
  GpuAddr address;
};
using ClearInHbm = PlaintextInHbm; // its name in 0.1

/// Firmware reads or writes a register of the GPU.
struct RegisterAccess {
  Time time;
  const Register& reg;
  std::uint64_t value;
  bool is_write;
};

/// An interrupt reaches the cores.
struct Interrupt {
  Time time;
  unsigned vector;
  std::string_view name{}; // if an extension has added it
};

/// A queue has this many entries from now on.
struct QueueDepth {
  Time time;
  std::string_view queue;
  Count entries;
};

enum class LogLevel : std::uint8_t { warning, info, debug, trace };

/// What a model or a driver has to say to `--log`. A component's name is dotted, as "gpu.gmmu".
struct LogLine {
  Time time;
  std::string_view component;
  LogLevel level;
  std::string_view text;
};

enum class Stage : std::uint8_t {
  launch_call,      // the application is in one
  other_call,       // or in any other call to the runtime
  copy,             // the CPU or an engine works on an explicit copy
  kernel_in_flight, // from the end of its launch call to its own
  kernel_running,
  unmeasured // the workload has set its GPU work apart from the measured region
};

/// A stage begins or ends, no earlier than the kernel's time.
struct StageEdge {
  Time time;
  Stage stage;
  bool begins;
};

/// A message whose ciphertext was stored in private memory. It spends its nonce only if it leaves.
struct WithheldSeal {
  KeyId key;
  Nonce mask; // the key's
  Nonce nonce;
  unsigned channel;
  VirtAddr address;
  KeyPrints prints{};
};

/// Such a message has left private memory, or gone where it cannot be followed.
struct CiphertextRelease {
  Time time;
  const WithheldSeal& seal;
};
using Release = CiphertextRelease; // its name in 0.1

/// A memory's counter-mode engine has enciphered consecutive units, each with a pad of its own.
struct PadUse {
  Time time;
  std::string_view engine; // each has one key, and one size of unit
  std::uint64_t address;
  Bytes unit;
  std::span<const Count> counters;
};

struct Probes {
  Probe<Span> span;
  Probe<BatchRecord> batch;
  Probe<CipherEvent> sealed;
  Probe<CipherEvent> opened;
  Probe<CommandEvent> command;
  Probe<Exposure> exposure;
  Probe<Exposure> unauthenticated; // on the link with no tag, be it plaintext or not
  Probe<RegisterAccess> register_access;
  Probe<Interrupt> interrupt;
  Probe<QueueDepth> depth;
  Probe<LogLine> log;
  Probe<StageEdge> stage;
  Probe<CiphertextRelease> release;
  Probe<PadUse> pad;
  Probe<PlaintextInHbm> clear_in_hbm;
  Probe<DmaAccess> dma;
  Probe<CustomCommandEvent> custom_command;
  Probe<PushCompletion> push_completion;
  Probe<Trespass> trespass;
  Probe<PeerExposure> peer_exposure;

  /// Has `outer` hear each event too, with its track or component qualified by the instance.
  void pass_on_to(const Probes& outer, const Instance& instance);
};

} // namespace laegis
