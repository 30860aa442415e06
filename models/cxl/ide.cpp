#include "models/cxl/ide.h"

#include "models/sim/cpu_clock.h"

#include <fmt/format.h>

namespace laegis::cxl {
namespace {

constexpr Range few_cycles{"0cycles", "100000cycles"};
const Choice mode{model,
                  "cpu.memory.ide.mode",
                  {"off", "skid", "containment"},
                  "AES-GCM on the link. Skid releases data before its MAC is checked, and "
                  "containment after."};
const Param<Count> epoch_flits{
    model, "cpu.memory.ide.epoch_flits", "128", {"1", "128"}, "The most flits under one MAC."};
const Param<Cycles> xor_latency{model, "cpu.memory.ide.xor_latency", "1cycles", few_cycles,
                                "What each end takes to apply a pad, which it has made ahead."};
const Param<Cycles> mac_latency{model, "cpu.memory.ide.mac_latency", "40cycles", few_cycles,
                                "Authentication of an epoch. Only containment waits for it."};

/// Calls `piece` for the bytes between MACs, and `boundary` at each MAC.
template <class Piece, class Boundary>
void walk(Message& message, Piece piece, Boundary boundary) {
  const ByteSpan bytes = message.bytes;
  std::size_t done = 0;
  for (Mac& mac : message.macs) {
    const std::size_t end = std::min((slot_size * mac.after).value, bytes.size());
    piece(bytes.subspan(done, end - done));
    boundary(mac);
    done = end;
  }
  piece(bytes.subspan(done));
}

} // namespace

Ide::Endpoint::Endpoint(const KeyMaterial& material, GcmStream::Role role)
    : mask_(material.mask), gcm_(material.key, role, counter_nonce(mask_, 0, epoch_)) {}

decltype(Mac::tag) Ide::Endpoint::close_epoch() {
  const Tag whole = gcm_.finish(counter_nonce(mask_, 0, ++epoch_));
  decltype(Mac::tag) tag;
  std::copy_n(whole.begin(), tag.size(), tag.begin());
  return tag;
}

Ide::Mode Ide::mode_of(const Config& config) {
  if (config[mode] == "off") {
    return Mode::off;
  }
  return config[mode] == "skid" ? Mode::skid : Mode::containment;
}

Ide::Ide(Context& context, Direction direction)
    : direction_(direction), mode_(mode_of(context.config)),
      epoch_slots_(context.config[epoch_flits] * slots_per_flit),
      macs_(context.stats.counter("cpu.memory.ide.macs")) {
  if (mode_ == Mode::off) {
    return;
  }
  const Config& config = context.config;
  latency_ = times(config[xor_latency] / config[cpu_clock], 2);
  if (mode_ == Mode::containment) {
    latency_ += config[mac_latency] / config[cpu_clock];
  }
  if (context.real_data()) {
    const KeyMaterial material = derive_key(context.secret("cxl"), {Purpose::link, direction});
    sender_.emplace(material, GcmStream::Role::encrypt);
    receiver_.emplace(material, GcmStream::Role::decrypt);
  }
}

Count Ide::frame(Message& message) {
  message.macs.clear();
  if (mode_ == Mode::off) {
    return 0;
  }
  // Held data cannot wait for traffic that may never come. So the link is taken to go idle after
  // each message, and sends a truncated MAC in a flit of its own.
  const bool truncates = mode_ == Mode::containment;
  if (truncates) {
    message.slots = divide_up(message.slots, slots_per_flit) * slots_per_flit;
  }
  for (Count end = epoch_slots_ - filled_; end <= message.slots; end += epoch_slots_) {
    message.macs.push_back({end});
  }
  filled_ = (filled_ + message.slots) % epoch_slots_;
  if (truncates && std::exchange(filled_, 0) != 0) {
    message.macs.push_back({message.slots});
  }
  macs_ += message.macs.size();
  return message.macs.size() + (truncates ? slots_per_flit - 1 : 0);
}

BurstTimes Ide::release(const Message& message, BurstTimes arrival) const {
  if (mode_ == Mode::containment) { // the first line waits for the first MAC
    arrival.first += times(arrival.last - arrival.first, message.macs.front().after) /
                     static_cast<Time::rep>(message.slots);
  }
  return {arrival.first + latency_, arrival.last + latency_};
}

void Ide::seal(Message& message) {
  if (sender_) {
    walk(
        message, [&](ByteSpan slots) { sender_->process(slots); },
        [&](Mac& mac) { mac.tag = sender_->close_epoch(); });
  }
}

void Ide::open(Message& message) {
  if (receiver_) {
    walk(
        message, [&](ByteSpan slots) { receiver_->process(slots); },
        [&](const Mac& mac) { verify(mac); });
  }
  if (mode_ == Mode::containment) {
    raise_failure();
  }
}

void Ide::verify(const Mac& mac) {
  const Count epoch = receiver_->epoch();
  if (receiver_->close_epoch() != mac.tag && !failure_) {
    failure_ = {Status::integrity_failure, "cpu.memory.ide",
                fmt::format("the MAC of epoch {} of the flits to the {} does not verify", epoch,
                            direction_ == Direction::h2d ? "device" : "host")};
  }
}

void Ide::raise_failure() const {
  if (failure_) {
    throw RunError(*failure_);
  }
}

std::optional<Failure> Ide::drain() {
  if (sender_ && std::exchange(filled_, 0) != 0) {
    verify({0, sender_->close_epoch()});
  }
  return failure_;
}

} // namespace laegis::cxl
