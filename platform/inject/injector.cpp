#include "platform/inject/injector.h"

#include "models/abi/push.h"

#include <fmt/format.h>

namespace laegis {
namespace {

constexpr Bytes header_size = push::commands_offset - push::header_offset;

/// A byte that matters: a float's exponent, a command's first operand, an empty push's tag, a
/// fault's address.
std::size_t byte_to_flip(Injection::Target stream, Bytes size) {
  switch (stream) {
  case Injection::Target::command:
    return size == header_size ? offsetof(push::Header, tag)
                               : std::min(header_size + 9_B, size - 1_B).value;
  case Injection::Target::fault: return size > fault_slot_size ? fault_slot_size.value + 9 : 9;
  default: return std::min(size.value / 2 + 3, size.value - 1);
  }
}

} // namespace

Injector::Injector(const sc_core::sc_module_name& name, Context& context,
                   const std::vector<Injection>& injections)
    : Component(name, context), in_("in", std::bind_front(&Injector::transport, this)) {
  for (const Injection& injection : injections) {
    attacks_.push_back({injection});
  }
  context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
    if (withholding_) {
      waits.emplace_back("the GPU waits for a push that was dropped");
    }
  });
}

void Injector::tap(Memory& memory) {
  const auto attack = std::ranges::find_if(attacks_, &Injection::is_on_cxl, &Attack::injection);
  if (attack == attacks_.end()) {
    return;
  }
  auto* link = dynamic_cast<cxl::Tappable*>(&memory);
  if (link == nullptr) {
    context().config.refuse("cpu.memory.model",
                            "must be cxl for the injection at " + attack->injection.place);
  }
  link->tap(std::bind_front(&Injector::on_flits, this));
}

Injector::Report Injector::report(std::size_t injection) const {
  const Attack& attack = attacks_.at(injection);
  if (!attack.outcome.empty()) {
    return {true, attack.blocked,
            attack.outcome + (attack.blocked ? ", which is private and stayed as it was" : ""),
            attack.time};
  }
  if (attack.injection.is_on_handshake()) {
    return {false, false,
            fmt::format("never fired: nth is {}, and the run began {} handshakes",
                        attack.injection.nth, handshakes_)};
  }
  const auto traffic = traffic_.find(attack.injection.target);
  const Count seen = traffic != traffic_.end() ? traffic->second.messages : 0;
  return {false, false,
          fmt::format("never fired: nth is {}, and the run had {} such messages{}",
                      attack.injection.nth, seen,
                      seen >= attack.injection.nth ? ", with none to swap it for" : "")};
}

void Injector::note_fired(Attack& attack, std::string outcome) const {
  attack.outcome = std::move(outcome);
  attack.time = std::max(latest_access_, global_time());
}

Time Injector::transport(const Transaction& transaction, Time at) {
  latest_access_ = at;
  if (!transaction.debug && !transaction.is_write()) {
    before_read(transaction);
  }
  const Time done = memory_.forward(transaction, at);
  if (!transaction.debug && transaction.is_write() && transaction.payload.is_response_ok()) {
    after_write(transaction);
  }
  return done;
}

void Injector::before_read(const Transaction& transaction) {
  const HostAddr address{transaction.address()};
  const DmaKind dma_kind = transaction.attributes.cargo;
  if (dma_kind == DmaKind::page || dma_kind == DmaKind::trailer) {
    on_message({Stream::h2d, dma_kind == DmaKind::trailer, address, transaction.size(),
                transaction.size()});
    pending_.erase(address);
  } else if (dma_kind == DmaKind::attestation) {
    on_mailbox(address, false);
  } else if (dma_kind == DmaKind::push_header) {
    push::Header header;
    debug_access(tlm::TLM_READ_COMMAND, address, writable_bytes_of(header));
    on_message({Stream::command, false, address,
                header_size + std::min(header.size, push::max_size), push::slot_size});
    pending_.erase(address + header_size);
  } else {
    before_faults_read(address, address + transaction.size());
  }
}

void Injector::before_faults_read(HostAddr first, HostAddr end) {
  for (auto message = fault_messages_.lower_bound(first);
       message != fault_messages_.end() && message->first < end; ++message) {
    const auto [address, size] = *message;
    // Only a neighbour that this read takes too is sure to be used.
    on_message({Stream::fault, false, address, size, address + size < end ? size : 0_B});
  }
}

void Injector::after_write(const Transaction& transaction) {
  const HostAddr address{transaction.address()};
  const Attributes& attributes = transaction.attributes;
  fault_messages_.erase(fault_messages_.lower_bound(address),
                        fault_messages_.lower_bound(address + transaction.size()));
  if (attributes.cargo == DmaKind::page || attributes.cargo == DmaKind::trailer) {
    on_message(
        {Stream::d2h, attributes.cargo == DmaKind::trailer, address, transaction.size(), 0_B});
  } else if (attributes.cargo == DmaKind::attestation) {
    on_mailbox(address, true);
  } else if (attributes.cargo == DmaKind::fault) {
    fault_messages_[address] = transaction.size();
  } else if (attributes.requester == Requester::trust_domain &&
             attributes.content != Content::zeros) {
    pending_.insert(address);
    written_.notify();
    if (attributes.secret) {
      on_message({Stream::private_page, false, address, transaction.size(), 0_B});
    }
  }
}

void Injector::on_message(const MessageLocation& location) {
  Traffic& traffic = traffic_[location.stream];
  traffic.messages += location.is_trailer ? 0 : 1;
  const Count number = traffic.messages;
  std::vector<std::byte> original = peek(location.address, location.size);
  for (Attack& attack : attacks_) {
    const Injection& injection = attack.injection;
    if (injection.target != location.stream || number < injection.nth) {
      continue;
    }
    if (injection.kind == Kind::swap) {
      swap_with_next(attack, location, number);
    } else if (number == injection.nth && location.stream == Stream::private_page) {
      attack_private(attack, location);
    } else if (number == injection.nth) {
      alter(attack, location, traffic);
    }
  }
  traffic.previous.at(location.is_trailer ? 1 : 0) = std::move(original);
}

// The victim is the flit's worth of slots that holds the message's first line.
void Injector::on_flits(cxl::Message& message) {
  if (!message.has_data) {
    return;
  }
  const Stream stream = message.direction == Direction::d2h ? Stream::cxl_read : Stream::cxl_write;
  Traffic& traffic = traffic_[stream];
  ++traffic.messages;
  const auto offset = static_cast<std::ptrdiff_t>((cxl::slot_size * message.lines).value);
  const auto line = message.bytes.begin() + offset;
  std::vector<std::byte> flit(line, line + line_size.value);
  std::vector<std::byte> original = flit;
  for (Attack& attack : attacks_) {
    const Injection& injection = attack.injection;
    if (injection.target != stream || injection.nth != traffic.messages) {
      continue;
    }
    note_fired(attack, fmt::format("fired on message {}", injection.nth));
    if (injection.kind == Kind::replay) {
      flit = traffic.previous.front();
    } else if (injection.kind == Kind::drop) {
      flit.clear();
    } else if (!flit.empty()) {
      flit[3] ^= std::byte{0x40}; // a float's exponent
    }
  }
  std::ranges::copy(flit, line);
  if (flit.empty()) {
    message.bytes.erase(line, line + line_size.value);
  }
  traffic.previous.front() = std::move(original);
}

void Injector::alter(Attack& attack, const MessageLocation& location, const Traffic& traffic) {
  const Kind kind = attack.injection.kind;
  if (!location.is_trailer) {
    note_fired(attack, fmt::format("fired on message {}, at host address {:#x}",
                                   attack.injection.nth, location.address.value));
  }
  std::vector<std::byte> bytes = peek(location.address, location.size);
  if (kind == Kind::replay) {
    bytes = traffic.previous.at(location.is_trailer ? 1 : 0);
    if (location.stream == Stream::fault) { // a longer one might pass the ring's end
      bytes.resize(location.size.value);
    }
  } else if (kind == Kind::flip && !location.is_trailer) {
    bytes.at(byte_to_flip(location.stream, location.size)) ^= std::byte{0x40};
  } else if (kind == Kind::drop && location.stream == Stream::command) {
    withholding_ = true;
    const sc_core::sc_event never;
    wait(never);
  } else if (kind == Kind::drop) {
    std::ranges::fill(bytes, std::byte{});
  }
  attack.blocked = !poke(location.address, bytes);
}

// A swap needs two messages in memory at once, so it takes the first such pair from the nth on.
void Injector::swap_with_next(Attack& attack, const MessageLocation& location, Count number) {
  HostAddr& partner = attack.held.at(location.is_trailer ? 1 : 0);
  Bytes size = location.size;
  if (location.stream == Stream::d2h) {
    if (number == attack.injection.nth || (!attack.victim && partner == location.address)) {
      partner = location.address;
      return;
    }
    attack.victim = attack.victim.value_or(number);
  } else {
    if (!attack.victim && !location.is_trailer && neighbour_is_pending(location)) {
      attack.victim = number;
    }
    partner = location.address + location.stride;
    if (location.stream == Stream::command) {
      size = header_size + push::max_size;
    } else if (const auto next = fault_messages_.find(partner); next != fault_messages_.end()) {
      size = std::min(size, next->second);
    }
  }
  if (attack.victim == number) {
    const std::vector<std::byte> own = peek(location.address, size);
    attack.blocked = !poke(location.address, peek(partner, size));
    poke(partner, own);
    note_fired(attack, fmt::format("fired on message {}", number));
  }
}

bool Injector::neighbour_is_pending(const MessageLocation& location) {
  const HostAddr neighbour = location.address + location.stride;
  if (location.stream == Stream::fault) {
    return location.stride > 0_B;
  }
  if (location.stream == Stream::h2d) {
    return pending_.contains(neighbour);
  }
  // Pushes are fetched at once, so the attacker holds this one back for a while.
  const Time deadline = global_time() + 1ms;
  while (!pending_.contains(neighbour + header_size) && global_time() < deadline) {
    wait(to_sc(deadline - global_time()), written_);
  }
  return pending_.contains(neighbour + header_size);
}

void Injector::attack_private(Attack& attack, const MessageLocation& location) {
  std::vector<std::byte> bytes(location.size.value, std::byte{0x5a});
  latest_access_ = global_time(); // its own
  if (attack.injection.kind == Kind::dma) {
    note_fired(attack,
               fmt::format("a device tried to write host address {:#x}", location.address.value));
    memory_.write(location.address.value, bytes, global_time(), {Requester::device});
    return;
  }
  memory_.read(location.address.value, bytes, global_time(), {Requester::hypervisor});
  const auto zeros = std::ranges::count(bytes, std::byte{});
  note_fired(
      attack,
      fmt::format("the hypervisor read {} bytes that the TD had just written: {}", bytes.size(),
                  zeros == std::ssize(bytes)
                      ? "all were zero"
                      : "they start with " +
                            to_hex(ByteView{bytes}.first(std::min<Count>(8, bytes.size())))));
}

std::vector<std::byte> Injector::peek(HostAddr address, Bytes size) {
  std::vector<std::byte> bytes(size.value);
  debug_access(tlm::TLM_READ_COMMAND, address, bytes);
  return bytes;
}

bool Injector::poke(HostAddr address, ByteView bytes) {
  std::vector copy(bytes.begin(), bytes.end());
  return debug_access(tlm::TLM_WRITE_COMMAND, address, copy);
}

// Where devices reach a private page's ciphertext, so does the attacker's.
bool Injector::debug_access(tlm::tlm_command command, HostAddr address, ByteSpan bytes) {
  const auto access = [&](Attributes& attributes, tlm::tlm_command kind, ByteSpan data) {
    Payload payload;
    payload.set_command(kind);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    memory_.access_for({payload, attributes, true}, kind, address.value, data, global_time());
    return payload.is_response_ok();
  };
  std::byte first{};
  Attributes trial{Requester::device};
  access(trial, tlm::TLM_READ_COMMAND, writable_bytes_of(first));
  Attributes attributes{trial.ciphertext ? Requester::device : Requester::hypervisor};
  return access(attributes, command, bytes);
}

} // namespace laegis
