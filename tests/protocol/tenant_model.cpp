#include "tests/protocol/tenant_model.h"

#include <utility>

namespace laegis::test::protocol {
namespace {

/// A driver here waits for each command, since bank_model.cpp covers the order within a channel.
class TenantModel : private Tenants {
  static constexpr Small nobody = 3;
  static constexpr Small last_rv = 1;

  enum class Op : Small { none, decrypt, encrypt, advance };
  struct Partition {
    bool handed_over = false;
    Small generation = 0, driver_rv = 0, bank_rv = 0, value = 0;
    bool on_gpu = false, spent_to_gpu = false, spent_to_cpu = false;
    Op op = Op::none;
    Message message{};
    Content frame{nobody};
    bool operator==(const Partition&) const = default;
  };
  struct Cached {
    Small tag = nobody, value = 0;
    bool operator==(const Cached&) const = default;
  };

public:
  struct State {
    std::array<Partition, 2> partitions{};
    std::array<Message, 2> staged{};
    std::array<Cached, 2> iv_caches{}; // written back
    std::array<Cached, 2> tlbs{};
    bool rekeyed = false;
    bool operator==(const State&) const = default;
  };

  explicit TenantModel(const Tenants& tenants) : Tenants(tenants) {}

  void moves(const State& s, Moves<State>& out) const {
    for (Small t = 0; t < 2; ++t) {
      if (s.partitions[t].op != Op::none) {
        execute(s, t, out);
        continue;
      }
      access(s, t, out);
      migrate(s, t, out);
      advance(s, t, out);
      rekey(s, t, out);
    }
  }

private:
  Small pool_of(Small t) const { return mistake == Mistake::one_staging_pool ? 0 : t; }
  Small cache_of(Small t) const { return partitioned ? t : 0; }

  static Content content_of(const State& s, Small t) {
    return {small(s.partitions[t].handed_over ? 2 : t), 0, s.partitions[t].value};
  }

  Seal seal(const State& s, Small t, Op op, Small rv) const {
    int secret = mistake == Mistake::handover_keeps_secret ? t : content_of(s, t).tenant;
    if (mistake == Mistake::one_secret) {
      secret = 0;
    }
    return {small(static_cast<int>(op) + 2 * (s.partitions[t].generation + 2 * secret)), rv};
  }

  Small& rv_of(State& s, Small t) const {
    Cached& line = s.iv_caches[cache_of(t)];
    if (line.tag == nobody || (line.tag != t && mistake != Mistake::untagged_iv_cache)) {
      if (line.tag != nobody) {
        s.partitions[line.tag].bank_rv = line.value;
      }
      line = {t, s.partitions[t].bank_rv};
    }
    return line.value;
  }

  Content& frame_of(State& s, Small t) const {
    Cached& line = s.tlbs[cache_of(t)];
    if (line.tag == nobody || (line.tag != t && mistake != Mistake::untagged_tlb)) {
      line = {t, t};
    }
    return s.partitions[line.value].frame;
  }

  /// A kernel may also read its frame before anything has been put there.
  void access(const State& s, Small t, Moves<State>& out) const {
    State next = s;
    const Content got = frame_of(next, t);
    const Content own = content_of(s, t);
    const bool on_gpu = s.partitions[t].on_gpu;
    const bool right = on_gpu ? got == own : got.tenant == nobody || got.tenant == own.tenant;
    out.push_back({{"read", {.who = t, .wrong_read = !right}}, next});

    next = s;
    next.partitions[t].value ^= 1;
    next.staged[pool_of(t)] = {};
    if (on_gpu) {
      frame_of(next, t) = content_of(next, t);
    }
    out.push_back({{"write", {t}}, next});
  }

  void migrate(const State& s, Small t, Moves<State>& out) const {
    State next = s;
    Partition& own = next.partitions[t];
    Message& staged = next.staged[pool_of(t)];
    if (own.on_gpu) {
      if (!std::exchange(own.spent_to_cpu, true)) {
        own.op = Op::encrypt;
        out.push_back({{"bring-back", {t}}, next});
      }
    } else if (staged.exists()) {
      own.op = Op::decrypt;
      own.message = std::exchange(staged, {});
      out.push_back({{"migrate", {t}}, next});
    } else if (!std::exchange(own.spent_to_gpu, true)) {
      staged = {seal(s, t, Op::decrypt, own.driver_rv), content_of(s, t)};
      out.push_back({{"seal-ahead", {t, staged}}, next});
    }
    if (mistake == Mistake::tenant_from_command) {
      next = s;
      const Small victim = small(1 - t);
      const Message message{seal(s, victim, Op::encrypt, rv_of(next, victim)),
                            frame_of(next, victim)};
      out.push_back({{"encrypt-as-the-other", {t, message}}, next});
    }
  }

  void advance(const State& s, Small t, Moves<State>& out) const {
    if (s.partitions[t].driver_rv == last_rv) {
      return;
    }
    State next = s;
    Partition& own = next.partitions[t];
    ++own.driver_rv;
    own.spent_to_gpu = own.spent_to_cpu = false;
    own.op = Op::advance;
    next.staged[pool_of(t)] = {};
    out.push_back({{"advance", {t}}, next});
  }

  void clear_bank(State& s, Small t) const {
    s.partitions[t].bank_rv = 0;
    if (s.iv_caches[cache_of(t)].tag == t) {
      s.iv_caches[cache_of(t)] = {};
    }
  }

  void rekey(const State& s, Small t, Moves<State>& out) const {
    if (s.rekeyed) {
      return;
    }
    State next = s;
    next.rekeyed = true;
    next.staged[pool_of(t)] = {};
    clear_bank(next, t);

    State handed = next;
    handed.partitions[t] = {.handed_over = true};
    if (mistake == Mistake::no_scrub) {
      handed.partitions[t].frame = s.partitions[t].frame;
    }
    if (mistake == Mistake::handover_keeps_iv_cache) {
      handed.iv_caches = s.iv_caches;
    }
    out.push_back({{"hand-over", {t}}, handed});

    Partition& own = next.partitions[t];
    ++own.generation;
    own.driver_rv = 0;
    own.spent_to_gpu = own.spent_to_cpu = false;
    if (mistake == Mistake::rotation_clears_every_bank) {
      clear_bank(next, small(1 - t));
    }
    out.push_back({{"rotate", {t}}, next});
  }

  void execute(const State& s, Small t, Moves<State>& out) const {
    State next = s;
    Partition& own = next.partitions[t];
    const Op op = std::exchange(own.op, Op::none);
    Event event{t};
    if (op == Op::advance) {
      ++rv_of(next, t);
    } else if (op == Op::decrypt) {
      event.delivered = std::exchange(own.message, {});
      event.expected = {seal(s, t, op, rv_of(next, t)), content_of(s, t)};
      frame_of(next, t) = event.delivered.content;
      own.on_gpu = true;
    } else {
      event.sent = event.delivered = {seal(s, t, op, rv_of(next, t)), frame_of(next, t)};
      event.expected = {seal(s, t, op, own.driver_rv), content_of(s, t)};
      own.on_gpu = false;
    }
    out.push_back({{op == Op::advance ? "run-advance" : "run-copy", event}, next});
  }
};

} // namespace

Verdict check(const Tenants& tenants, Property wanted) {
  return Search{TenantModel{tenants}, wanted}.run();
}

} // namespace laegis::test::protocol
