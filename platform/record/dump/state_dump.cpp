#include "platform/record/dump/state_dump.h"

#include "models/abi/fault_message.h"
#include "models/abi/fault_names.h"
#include "models/gpu/copy/iv_store.h"
#include "models/sim/aes_unit.h"
#include "platform/record/dump/page_table_walk.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace laegis {
namespace {

constexpr int dump_format = 1;

template <class Number>
std::string hex(Number value) {
  return fmt::format("{:#x}", value);
}

bool peek(Initiator& port, std::uint64_t address, ByteSpan into) {
  Payload answer;
  answer.set_response_status(tlm::TLM_OK_RESPONSE);
  Attributes attributes{Requester::trust_domain};
  port.access_for({answer, attributes, true}, tlm::TLM_READ_COMMAND, address, into, global_time());
  return answer.is_response_ok();
}

Json block_json(const AddressSpace::Block& block) {
  Json mappings = Json::array();
  for (const AddressSpace::Mapping& run : block.mappings) {
    mappings.push_back({{"address", hex(run.address.value)},
                        {"pages", run.size / page_size},
                        {"frame", hex(run.frame.value)},
                        {"page_size", to_text(run.page_size)},
                        {"writable", run.writable}});
  }
  return {{"address", hex(block.base.value)}, {"id", index_of(block.id)}, {"mappings", mappings}};
}

Json fault_json(const FaultEntry& fault) {
  return {{"page", hex(fault.page.value)},     {"access", name_of(fault.access)},
          {"type", name_of(fault.type)},       {"sm", fault.client},
          {"time_ns", whole_ns(fault.raised)}, {"duplicates", fault.duplicates}};
}

bool open_in_place(const AesUnit& aes, const FaultMessage& message, SessionKey& key, Count number) {
  const std::vector ciphertext(message.body().begin(), message.body().end());
  return aes.verifies(key, {key.nonce(number), message.aad()}, ciphertext, message.tag(),
                      message.body());
}

/// Adds to `entries` what `place` says, once with each of the message's faults.
void add_faults(Json& entries, const Json& place, const FaultMessage& message) {
  std::vector<FaultEntry> faults;
  message.decode(faults);
  for (const FaultEntry& fault : faults) {
    Json& entry = entries.emplace_back(place);
    entry.update(fault_json(fault));
    if (message.has_block_records()) {
      for (const char* unknown : {"type", "sm", "time_ns"}) {
        entry[unknown] = nullptr;
      }
    }
  }
}

} // namespace

StateDump::StateDump(std::ostream& out, Context& context, const Ports& ports,
                     std::optional<Time> at, const sc_core::sc_module_name& name)
    : sc_module(name), out_(out), context_(context), ports_(ports), at_(at) {
  registers_.bind(ports.registers);
  host_.bind(ports.host_memory);
  hbm_.bind(ports.gpu_memory);
  context.probes.depth.listen([this](const QueueDepth& depth) {
    unrelayed_ = depth.queue == "gpu.gsp.entries" ? depth.entries : unrelayed_;
  });
  context.probes.sealed.listen_to_own([this](const CipherEvent& message) {
    if (message.key.id.purpose == Purpose::fault) {
      fault_slots_sealed_ += 1 + size_of(message.ciphertext) / fault_slot_size;
    }
  });
}

std::optional<TimedCallback> StateDump::timed_callback() {
  if (!at_) {
    return std::nullopt;
  }
  return TimedCallback{*at_, [this] { write("at-time", *at_, ""); }};
}

void StateDump::finish(const Outcome& outcome) {
  if (written_) {
    return;
  }
  if (at_) {
    std::cerr << fmt::format("note: the run ended at {} ns, before --dump-at {}; the dump is of "
                             "its end\n",
                             whole_ns(outcome.ended), to_text(*at_));
  }
  write(outcome.failure ? "on-failure" : "at-end", outcome.ended,
        outcome.failure ? RunError{*outcome.failure}.what() : "");
}

void StateDump::write(std::string_view taken, Time time, const std::string& message) {
  written_ = true;
  out_ << to_text(Json{{"format", dump_format},
                       {"taken", taken},
                       {"time_ns", whole_ns(time)},
                       {"wanted_ns", at_ ? Json(whole_ns(*at_)) : Json()},
                       {"message", message},
                       {"page_tables", page_tables()},
                       {"fault_buffer", fault_buffer()},
                       {"channels", channels()},
                       {"iv_bank", iv_bank()}});
}

Json StateDump::page_tables() {
  const GpuAddr root{read(reg::page_directory)};
  if (root == GpuAddr{} && read(reg::iv_bank_size) > 0) {
    return {}; // never written, since the IV Bank is there
  }
  const AddressSpace space =
      walk_page_tables(root, ports_.hbm_size, [this](GpuAddr address, ByteSpan into) {
        return peek(hbm_, address.value, into);
      });
  Json blocks = Json::array();
  for (const AddressSpace::Block& block : space.blocks) {
    blocks.push_back(block_json(block));
  }
  return {{"root", hex(root.value)},
          {"problem_count", space.problem_count},
          {"problems", space.problems},
          {"blocks", blocks}};
}

Json StateDump::fault_buffer() {
  const HostAddr ring{read(reg::fault_ring)};
  const Count slots = read(reg::fault_ring_size);
  const Count get = reg::fault_index.get(read(reg::fault_get));
  const Count put = reg::fault_index.get(read(reg::fault_put));
  const Count pending = slots == 0 ? 0 : (put + slots - get) % slots;
  const bool sealed = read(reg::confidential) != 0;
  SessionKey key{ports_.hal.session_secret(), {Purpose::fault, Direction::d2h}};
  const AesUnit aes{name(), context_};

  std::vector<FaultSlot> copies(pending);
  std::vector<bool> readable(pending);
  for (Count i = 0; i < pending; ++i) {
    readable[i] = peek(host_, (ring + fault_slot_size * ((get + i) % slots)).value,
                       writable_bytes_of(copies[i]));
  }
  // A relay may have sealed past PUT.
  const Count before_get =
      pending == 0 ? 0 : fault_slots_sealed_ - (fault_slots_sealed_ - get) % slots;

  Json entries = Json::array();
  for (Count i = 0, length = 0; i < pending; i += length) {
    length = FaultMessage::length(copies[i], pending - i);
    const FaultMessage message{std::span{copies}.subspan(i, length)};
    Json place{{"slot", (get + i) % slots}};
    if (readable[i] && sealed) {
      place["number"] = before_get + i + 1;
    }
    if (!readable[i]) {
      entries.emplace_back(place)["problem"] = "it cannot be read by debug transport";
    } else if (sealed && !open_in_place(aes, message, key, before_get + i + 1)) {
      entries.emplace_back(place)["problem"] = "it does not verify";
    } else {
      add_faults(entries, place, message);
    }
  }
  return {{"ring", hex(ring.value)},
          {"slots", slots},
          {"get", get},
          {"put", put},
          {"overflow", reg::fault_overflow.get(read(reg::fault_put)) != 0},
          {"held_by_gsp", unrelayed_},
          {"entries", entries}};
}

Json StateDump::channels() {
  Json channels = Json::array();
  const Count always = read(reg::copy_engines) + 1;
  for (unsigned channel = 0; channel < always + 2 + read(reg::stream_channels); ++channel) {
    if (channel >= always && read(reg::of_channel(reg::channel_ring, channel)) == 0) {
      break; // the explicit path is not in use
    }
    channels.push_back({{"ring", hex(read(reg::of_channel(reg::channel_ring, channel)))},
                        {"get", read(reg::of_channel(reg::channel_get, channel))},
                        {"put", read(reg::of_channel(reg::channel_put, channel))}});
  }
  return channels;
}

Json StateDump::iv_bank() {
  bool readable = true;
  const auto found = ports_.iv_store.entries([&](GpuAddr address, ByteSpan into) {
    readable = peek(hbm_, address.value, into) && readable;
  });
  if (!found || !readable) {
    return {};
  }
  Json entries = Json::array();
  for (const IvEntry& entry : *found) {
    entries.push_back({{"id", index_of(entry.id)},
                       {"rv", hex(entry.rv)},
                       {"counter", entry.counter},
                       {"dirty", entry.dirty},
                       {"overflow", entry.overflow},
                       {"rotate", entry.rotate}});
  }
  return entries;
}

/// 0 for a register that a model lacks.
std::uint64_t StateDump::read(const Register& reg) {
  std::uint64_t value = 0;
  return peek(registers_, reg.offset, writable_bytes_of(value)) ? value : 0;
}

} // namespace laegis
