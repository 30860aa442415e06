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
  case Injection::Target::fault: return 9;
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
  link->tap(std::bind_front(&Injector::see_flits, this));
}

Injector::Report Injector::report(std::size_t injection) const {
  const Attack& attack = attacks_.at(injection);
  if (!attack.outcome.empty()) {
    return {true, attack.blocked,
            attack.outcome + (attack.blocked ? ", which is private and stayed as it was" : "")};
  }
  const auto traffic = traffic_.find(attack.injection.target);
  const Count seen = traffic != traffic_.end() ? traffic->second.messages : 0;
  return {false, false,
          fmt::format("never fired: nth is {}, and the run had {} such messages{}",
                      attack.injection.nth, seen,
                      seen >= attack.injection.nth ? ", with none to swap it for" : "")};
}

Time Injector::transport(const Transaction& transaction, Time at) {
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
  const Cargo cargo = transaction.attributes.cargo;
  if (cargo == Cargo::page || cargo == Cargo::trailer) {
    see({Stream::h2d, cargo == Cargo::trailer, address, transaction.size(), transaction.size()});
    pending_.erase(address);
  } else if (cargo == Cargo::push_header) {
    push::Header header;
    debug_access(tlm::TLM_READ_COMMAND, address, writable_bytes_of(header));
    see({Stream::command, false, address, header_size + std::min(header.size, push::max_size),
         push::slot_size});
    pending_.erase(address + header_size);
  } else if (fault_slots_.contains(address)) {
    const HostAddr end = address + transaction.size();
    for (HostAddr slot = address; slot < end; slot += fault_slot_size) {
      // Only a neighbour that this read takes too is sure to be used.
      const Bytes stride = slot + fault_slot_size < end ? fault_slot_size : 0_B;
      see({Stream::fault, false, slot, fault_slot_size, stride});
    }
  }
}

void Injector::after_write(const Transaction& transaction) {
  const HostAddr address{transaction.address()};
  const Attributes& attributes = transaction.attributes;
  if (attributes.cargo == Cargo::page || attributes.cargo == Cargo::trailer) {
    see({Stream::d2h, attributes.cargo == Cargo::trailer, address, transaction.size(), 0_B});
  } else if (attributes.cargo == Cargo::fault) {
    fault_slots_.insert(address);
  } else if (attributes.requester == Requester::trust_domain &&
             attributes.content != Content::zeros) {
    pending_.insert(address);
    written_.notify();
    if (attributes.secret) {
      see({Stream::private_page, false, address, transaction.size(), 0_B});
    }
  }
}

void Injector::see(const Piece& piece) {
  Traffic& traffic = traffic_[piece.stream];
  traffic.messages += piece.is_trailer ? 0 : 1;
  const Count number = traffic.messages;
  std::vector<std::byte> original = peek(piece.address, piece.size);
  for (Attack& attack : attacks_) {
    const Injection& injection = attack.injection;
    if (injection.target != piece.stream || number < injection.nth) {
      continue;
    }
    if (injection.kind == Kind::swap) {
      swap_with_next(attack, piece, number);
    } else if (number == injection.nth && piece.stream == Stream::private_page) {
      attack_private(attack, piece);
    } else if (number == injection.nth) {
      alter(attack, piece, traffic);
    }
  }
  traffic.previous.at(piece.is_trailer ? 1 : 0) = std::move(original);
}

// The victim is the flit's worth of slots that holds the message's first line.
void Injector::see_flits(cxl::Message& message) {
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
    attack.outcome = fmt::format("fired on message {}", injection.nth);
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

void Injector::alter(Attack& attack, const Piece& piece, const Traffic& traffic) {
  const Kind kind = attack.injection.kind;
  if (!piece.is_trailer) {
    attack.outcome = fmt::format("fired on message {}, at host address {:#x}", attack.injection.nth,
                                 piece.address.value);
  }
  std::vector<std::byte> bytes = peek(piece.address, piece.size);
  if (kind == Kind::replay) {
    bytes = traffic.previous.at(piece.is_trailer ? 1 : 0);
  } else if (kind == Kind::flip && !piece.is_trailer) {
    bytes.at(byte_to_flip(piece.stream, piece.size)) ^= std::byte{0x40};
  } else if (kind == Kind::drop && piece.stream == Stream::command) {
    withholding_ = true;
    const sc_core::sc_event never;
    wait(never);
  } else if (kind == Kind::drop) {
    std::ranges::fill(bytes, std::byte{});
  }
  attack.blocked = !poke(piece.address, bytes);
}

// A swap needs two messages in memory at once, so it takes the first such pair from the nth on.
void Injector::swap_with_next(Attack& attack, const Piece& piece, Count number) {
  HostAddr& partner = attack.held.at(piece.is_trailer ? 1 : 0);
  Bytes size = piece.size;
  if (piece.stream == Stream::d2h) {
    if (number == attack.injection.nth || (!attack.victim && partner == piece.address)) {
      partner = piece.address;
      return;
    }
    attack.victim = attack.victim.value_or(number);
  } else {
    if (!attack.victim && !piece.is_trailer && neighbour_is_pending(piece) && !attack.victim) {
      attack.victim = number;
    }
    partner = piece.address + piece.stride;
    size = piece.stream == Stream::command ? header_size + push::max_size : size;
  }
  if (attack.victim == number) {
    const std::vector<std::byte> own = peek(piece.address, size);
    attack.blocked = !poke(piece.address, peek(partner, size));
    poke(partner, own);
    attack.outcome = fmt::format("fired on message {}", number);
  }
}

bool Injector::neighbour_is_pending(const Piece& piece) {
  const HostAddr neighbour = piece.address + piece.stride;
  if (piece.stream == Stream::fault) {
    return piece.stride > 0_B;
  }
  if (piece.stream == Stream::h2d) {
    return pending_.contains(neighbour);
  }
  // Pushes are fetched at once, so the attacker holds this one back for a while.
  const Time deadline = global_time() + 1ms;
  while (!pending_.contains(neighbour + header_size) && global_time() < deadline) {
    wait(to_sc(deadline - global_time()), written_);
  }
  return pending_.contains(neighbour + header_size);
}

void Injector::attack_private(Attack& attack, const Piece& piece) {
  std::vector<std::byte> bytes(piece.size.value, std::byte{0x5a});
  if (attack.injection.kind == Kind::dma) {
    attack.outcome = fmt::format("a device tried to write host address {:#x}", piece.address.value);
    memory_.write(piece.address.value, bytes, global_time(), {Requester::device});
    return;
  }
  memory_.read(piece.address.value, bytes, global_time(), {Requester::hypervisor});
  const auto zeros = std::ranges::count(bytes, std::byte{});
  attack.outcome = fmt::format(
      "the hypervisor read {} bytes that the TD had just written: {}", bytes.size(),
      zeros == std::ssize(bytes)
          ? "all were zero"
          : "they start with " + to_hex(ByteView{bytes}.first(std::min<Count>(8, bytes.size()))));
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
