#include "models/gpu/command/front_end.h"

#include "models/abi/peers.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/tlm/at/overlap.h"

#include <fmt/format.h>

namespace laegis {
namespace {

const Param<Cycles> command_time{every_model,
                                 "gpu.command_time",
                                 "16cycles",
                                 {"0cycles", "1000000cycles"},
                                 "What the front end takes to open and decode one command."};

const Param<Time> secure_doorbell{every_model,
                                  "gpu.secure_doorbell",
                                  "0ns",
                                  {"0ns", "10ms"},
                                  "What CC mode adds before an idle channel fetches a push."};

template <class... Kinds>
bool is_one_of(const cmd::Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

/// These overlap one another. Any other command waits for all before it.
bool is_pipelined(const cmd::Command& command) {
  return is_one_of<cmd::CopyToGpu, cmd::CopyToHost, cmd::Decrypt, cmd::Encrypt, cmd::Zero>(command);
}

} // namespace

FrontEnd::FrontEnd(const sc_core::sc_module_name& name, Context& context, bool has_peer_link)
    : Component(name, context), aes_(this->name(), context),
      sealed_(context.config[gpu_confidential]),
      command_time_(context.config[command_time] / context.config[gpu_clock]),
      doorbell_time_(sealed_ ? context.config[secure_doorbell] : Time{}),
      pushes_(context.stats.counter("gpu.pushes")) {
  for (Count engine = 0; engine < context.config[copy_engine_count]; ++engine) {
    add_channel(fmt::format("copy_engine{}", engine));
  }
  add_channel();
  add_channel("copy_engine_h2d").serves_copies = true;
  add_channel("copy_engine_d2h").serves_copies = true;
  for (Count stream = 0; stream < context.config[stream_channel_count]; ++stream) {
    add_channel();
  }
  if (has_peer_link) {
    add_channel("copy_engine_peer").serves_copies = true;
  }
  registers.add(
      reg::paging_unit, [this] { return paging_unit_.value; },
      [this](std::uint64_t value) { set_paging_unit(Bytes{value}); });
  context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
    for (const Channel& channel : channels_) {
      if (const std::optional<cmd::Acquire>& wanted = channel.acquiring) {
        waits.push_back(fmt::format("channel {} waits for push {} of channel {}", channel.index,
                                    wanted->push, wanted->channel));
      }
    }
  });
}

FrontEnd::Channel& FrontEnd::add_channel(const std::string& engine) {
  Channel& channel = channels_.emplace_back();
  channel.index = static_cast<unsigned>(channels_.size() - 1);
  channel.engine = engine.empty() ? nullptr : &copy_engines.emplace_back(engine.c_str());
  registers.add(
      reg::of_channel(reg::channel_ring, channel.index), [&channel] { return channel.ring.value; },
      [&channel](std::uint64_t value) { channel.ring = HostAddr{value}; });
  registers.add(
      reg::of_channel(reg::channel_put, channel.index), [&channel] { return channel.put; },
      [this, &channel](std::uint64_t value) { ring_doorbell(channel, value); });
  registers.add(reg::of_channel(reg::channel_get, channel.index),
                [&channel] { return channel.get; });
  registers.add(
      reg::of_channel(reg::channel_slots, channel.index), [&channel] { return channel.slots; },
      [this, &channel](std::uint64_t value) { divide_ring(channel, value); });
  start_thread(fmt::format("channel{}", channel.index), [this, &channel] { run(channel); });
  return channel;
}

void FrontEnd::divide_ring(Channel& channel, Count slots) {
  if (channel.put != 0 || !std::has_single_bit(slots) || slots < push::ring_slots ||
      slots > push::most_slots) {
    device_error(name(),
                 "CHANNEL_SLOTS takes a power of two from 32 to 1024, before the first push");
  }
  channel.slots = slots;
}

void FrontEnd::set_paging_unit(Bytes unit) {
  if (!std::has_single_bit(unit.value) || unit < page_size || unit > block_size) {
    device_error(name(), "PAGING_UNIT takes a power of two from 4 KiB to 2 MiB");
  }
  if (unit > largest_unit) {
    context().config.refuse("gpu.copy_engine.model",
                            "its messages hold at most " + to_text(largest_unit) +
                                ", and the driver's hold " + to_text(unit));
  }
  paging_unit_ = unit;
}

void FrontEnd::halt() {
  is_halted_ = true;
  for (const Channel& channel : channels_) {
    while (channel.get < channel.put) {
      sc_core::wait(channel.completed);
    }
  }
}

void FrontEnd::ring_doorbell(Channel& channel, Count put) {
  if (is_halted_) {
    return;
  }
  if (put < channel.put || put - channel.get > channel.slots) {
    device_error(name(), fmt::format("CHANNEL_PUT of channel {} goes from {} to {}, with GET at {}",
                                     channel.index, channel.put, put, channel.get));
  }
  channel.put = put;
  report_depth(channel);
  if (channel.get < channel.put && std::exchange(channel.is_idle, false)) {
    doorbell_time_ > Time{} ? channel.doorbell.notify(to_sc(doorbell_time_))
                            : channel.doorbell.notify();
  }
}

void FrontEnd::run(Channel& channel) {
  for (;;) {
    if (channel.get == channel.put) {
      channel.is_idle = true;
      wait(channel.doorbell);
    }
    const Count number = channel.get + 1;
    execute(channel, fetch(channel, number));
    release(channel, number);
  }
}

std::vector<cmd::AnyCommand> FrontEnd::fetch(Channel& channel, Count number) {
  const HostAddr slot = push::slot_of(channel.ring, number, channel.slots);
  const auto read = [&](Bytes offset, ByteSpan into, DmaKind dma_kind) {
    channel.clock.advance_to(
        host.read((slot + offset).value, into, channel.clock.time(), {.cargo = dma_kind}).done);
  };
  push::Header header;
  read(push::header_offset, writable_bytes_of(header), DmaKind::push_header);
  // The size is not trusted until the tag verifies, and an impossible one fails that check.
  std::vector<std::byte>& bytes = channel.fetched;
  bytes.resize(
      std::min(header.size, push::size_of_slot(channel.slots) - push::commands_offset).value);
  if (!bytes.empty()) {
    read(push::commands_offset, bytes, DmaKind::push);
  }
  if (sealed_) {
    SessionKey& key = keys.current(Purpose::command, Direction::h2d, channel.index);
    ciphertext_ = bytes;
    aes_.open(key, {key.nonce(number), bytes_of(header.size), channel.index}, ciphertext_,
              header.tag, bytes, channel.clock.time());
  }
  return cmd::decode_any(bytes);
}

/// The commands of a push that are still at work.
class FrontEnd::Pipeline {
public:
  void add(Time finished, std::shared_ptr<Outstanding> outstanding) {
    drained_ = std::max(drained_, finished);
    if (outstanding) {
      late_.emplace_back(finished, std::move(outstanding));
    }
  }

  void drain(LocalClock& clock) {
    for (const auto& [finished, outstanding] : late_) {
      drained_ = std::max(drained_, finished + outstanding->wait());
    }
    late_.clear();
    clock.advance_to(drained_);
    clock.synchronize();
  }

private:
  Time drained_{};
  std::vector<std::pair<Time, std::shared_ptr<Outstanding>>> late_;
};

void FrontEnd::execute(Channel& channel, const std::vector<cmd::AnyCommand>& commands) {
  LocalClock& clock = channel.clock;
  Pipeline pipeline;
  for (const cmd::AnyCommand& command : commands) {
    clock.advance_to(clock.time() + command_time_);
    if (const auto* custom = std::get_if<cmd::Custom>(&command)) {
      pipeline.drain(clock);
      CustomRequest request{*custom, channel.index};
      clock.advance_to(extension.call(request, clock.time()));
    } else {
      execute(channel, std::get<cmd::Command>(command), pipeline);
    }
  }
  pipeline.drain(clock);
}

void FrontEnd::execute(Channel& channel, const cmd::Command& command, Pipeline& pipeline) {
  LocalClock& clock = channel.clock;
  std::optional<Overlap> overlap;
  if (is_pipelined(command)) {
    overlap.emplace();
  } else {
    pipeline.drain(clock);
  }
  context().probes.command({clock.time(), channel.index, command, channel.get + 1});
  CommandRequest request{command, channel.index};
  request.unit = channel.serves_copies ? page_size : paging_unit_;
  const Time issued = dispatch(channel, request, clock.time());
  clock.advance_to(issued);
  pipeline.add(std::max(issued, request.finished), overlap ? overlap->take() : nullptr);
}

Time FrontEnd::dispatch(Channel& channel, CommandRequest& request, Time at) {
  const cmd::Command& command = request.command;
  if (const auto* wanted = std::get_if<cmd::Acquire>(&command)) {
    acquire(channel, *wanted);
    return global_time();
  }
  const Probe<StageEdge>& stage = context().probes.stage;
  if (is_one_of<cmd::Launch>(command)) {
    stage({at, Stage::kernel_running, true});
    const Time ended = sms.call(request, at);
    stage({ended, Stage::kernel_running, false});
    stage({ended, Stage::kernel_in_flight, false});
    return ended;
  }
  if (is_one_of<cmd::Cancel>(command)) {
    return sms.call(request, at);
  }
  if (is_one_of<cmd::Replay>(command)) {
    return sms.call(request, gmmu.call(request, at));
  }
  if (is_one_of<cmd::InvalidateTlb>(command)) {
    return gmmu.call(request, sms.call(request, at));
  }
  if (is_one_of<cmd::AdvanceIv>(command)) {
    return iv_store.call(request, at);
  }
  if (is_one_of<cmd::RotateChannelKeys>(command)) {
    return gsp.call(request, at);
  }
  if (is_one_of<cmd::RotateBankKeys>(command)) {
    return iv_store.call(request, gsp.call(request, at));
  }
  if (is_one_of<cmd::SetTweak>(command)) {
    return memory_encryption.call(request, at);
  }
  if (channel.engine == nullptr) {
    device_error(name(), fmt::format("{} needs a copy engine, and channel {} has none",
                                     cmd::info_of(command).name, channel.index));
  }
  const Time issued = channel.engine->call(request, at);
  if (channel.serves_copies) {
    stage({at, Stage::copy, true});
    stage({std::max(issued, request.finished), Stage::copy, false});
  }
  return issued;
}

void FrontEnd::acquire(Channel& channel, const cmd::Acquire& command) {
  const Count gpu = command.channel >> peer::acquired_gpu.low;
  const Count index = peer::acquired_channel.get(command.channel);
  const auto [owner, latency] = gpu > 0 && gpu <= peers_.size()
                                    ? peers_[gpu - 1]
                                    : std::pair<const FrontEnd*, Time>{this, {}};
  if (gpu > peers_.size() || index >= owner->channels_.size()) {
    device_error(name(), fmt::format("ACQUIRE names channel {}", command.channel));
  }
  const Channel& other = owner->channels_[index];
  channel.acquiring = command;
  while (other.get < command.push) {
    wait(other.completed);
  }
  catch_up_to(global_time() + latency);
  channel.acquiring.reset();
}

void FrontEnd::release(Channel& channel, Count number) {
  const Time at = channel.clock.time();
  push::Semaphore semaphore{number, number};
  if (sealed_) {
    SessionKey& key = keys.current(Purpose::semaphore, Direction::d2h, channel.index);
    const ByteSpan payload = writable_bytes_of(semaphore.payload);
    semaphore.tag = aes_.seal(key, {key.nonce(number), bytes_of(semaphore.push), channel.index},
                              payload, payload, at);
  }
  const Overlap posted;
  host.write(push::slot_of(channel.ring, number, channel.slots).value, bytes_of(semaphore), at,
             {.cargo = DmaKind::semaphore});
  send_interrupt(host, channel_vector(channel.index), at);
  context().probes.push_completion({at, channel.index, number});
  channel.get = number;
  report_depth(channel);
  channel.completed.notify();
  ++pushes_;
}

void FrontEnd::report_depth(const Channel& channel) const {
  if (const auto& depth = context().probes.depth; depth.has_listeners()) {
    depth({global_time(), fmt::format("gpu.channel{}.pushes", channel.index),
           channel.put - channel.get});
  }
}

} // namespace laegis
