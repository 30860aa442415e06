#pragma once

// A breadth-first search of a protocol's states, with ideal cryptography. The results are in
// docs/designs/iv-bank-across-gpus.md.
//
// The attacker keeps every message, but a violation needs only one: the first of two under a nonce,
// or the one that is delivered out of turn. So a search state holds one kept message, and the
// search tries each. Any other substitution ends the run, or does what the honest message does.

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace laegis::test::protocol {

using Small = std::uint8_t;

constexpr Small small(int value) { return static_cast<Small>(value); }

/// Two values stand for all contents, since a protocol never looks at them.
struct Content {
  Small tenant = 0;
  Small address = 0;
  Small value = 0;
  bool operator==(const Content&) const = default;
};

/// What a sealer and a receiver must agree on. Equal numbers are equal bytes, and 0 is no key.
struct Seal {
  Small key = 0;
  Small nonce = 0;
  Small aad = 0;
  bool operator==(const Seal&) const = default;
};

struct Message {
  Seal seal{};
  Content content{};
  Small audited_key = seal.key; // what the nonce ledger files it under

  bool exists() const { return seal.key != 0; }
  bool operator==(const Message&) const = default;
};

/// What the properties see of a step.
struct Event {
  Small who = 0;
  Message sent{};        // leaves trusted memory
  Message delivered{};   // reaches a receiver, unless the attacker replaces it
  Message expected{};    // the seal that the receiver checks, and the content that it should get
  bool attacked = false; // the run ends here, and a rejection is proper
  bool wrong_read = false;
  Small commands = 0;
  Small link_messages = 0;
  bool operator==(const Event&) const = default;
};

struct Step {
  const char* action = "";
  Event event{};
  bool operator==(const Step&) const = default;
};

enum class Property { any, unique_nonces, right_content, no_rejection };

struct Cost {
  int commands = 0;
  int link_messages = 0;
};

struct Verdict {
  std::optional<Property> broken;
  std::vector<Step> trace;           // a shortest counterexample
  std::size_t states = 0;            // with the attacker's message
  std::map<std::string, Cost> costs; // the most that each action took

  bool safe() const { return !broken; }
  std::string describe() const;
};

/// The first of the properties in `wanted` that `event` breaks, if the attacker has `kept`.
std::optional<Property> broken_by(const Event& event, const Message& kept, Property wanted);

struct ByteHash {
  template <class T>
  std::size_t operator()(const T& value) const {
    static_assert(std::has_unique_object_representations_v<T>);
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&value), sizeof value});
  }
  std::size_t operator()(const Step& step) const {
    return (*this)(step.event) ^ (*this)(step.action);
  }
};

/// Numbers values in the order in which they are first seen.
template <class T>
class Numbering {
public:
  std::uint32_t number_of(const T& value) {
    const auto [found, added] = numbers_.try_emplace(value, static_cast<std::uint32_t>(size()));
    if (added) {
      values_.push_back(&found->first);
    }
    return found->second;
  }
  const T& operator[](std::size_t number) const { return *values_[number]; }
  std::size_t size() const { return values_.size(); }

private:
  std::unordered_map<T, std::uint32_t, ByteHash> numbers_;
  std::vector<const T*> values_;
};

template <class State>
using Moves = std::vector<std::pair<Step, State>>;

/// A `Model` has a `State`, which starts as `State{}`, and `moves(state, out)`.
template <class Model>
class Search {
public:
  Search(const Model& model, Property wanted) : model_(model), wanted_(wanted) {}

  Verdict run() {
    messages_.number_of({});
    visit({.state = states_.number_of({})});
    for (std::uint32_t at = 0; at < nodes_.size() && verdict_.safe(); ++at) {
      expand(at);
    }
    verdict_.states = nodes_.size();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      Cost& cost = verdict_.costs[steps_[i].action];
      cost.commands = std::max<int>(cost.commands, steps_[i].event.commands);
      cost.link_messages = std::max<int>(cost.link_messages, steps_[i].event.link_messages);
    }
    return verdict_;
  }

private:
  using State = typename Model::State;

  struct Node {
    std::uint32_t state = 0, kept = 0, parent = 0, step = 0;
  };
  struct Edge {
    std::uint32_t step, state, sent;
  };
  /// A state's moves are the same whatever the attacker has kept, so they are found once.
  struct Known {
    std::bitset<256> seen_with; // `test` throws if a model has more messages
    std::optional<std::vector<Edge>> edges;
  };

  void visit(const Node& node) {
    known_.resize(states_.size());
    auto& seen_with = known_[node.state].seen_with;
    if (!seen_with.test(node.kept)) {
      seen_with.set(node.kept);
      nodes_.push_back(node);
    }
  }

  const std::vector<Edge>& edges_of(std::uint32_t state) {
    if (!known_[state].edges) {
      moves_.clear();
      model_.moves(states_[state], moves_);
      std::vector<Edge> edges;
      edges.reserve(moves_.size());
      for (const auto& [step, next] : moves_) {
        edges.push_back({steps_.number_of(step), states_.number_of(next),
                         step.event.sent.exists() ? messages_.number_of(step.event.sent) : 0});
      }
      known_.resize(states_.size());
      known_[state].edges = std::move(edges);
    }
    return *known_[state].edges;
  }

  void expand(std::uint32_t at) {
    const Node node = nodes_[at];
    for (const Edge& edge : edges_of(node.state)) {
      const Event& event = steps_[edge.step].event;
      verdict_.broken = broken_by(event, messages_[node.kept], wanted_);
      if (verdict_.broken) {
        verdict_.trace = {steps_[edge.step]};
        for (; at != 0; at = nodes_[at].parent) {
          verdict_.trace.insert(verdict_.trace.begin(), steps_[nodes_[at].step]);
        }
        return;
      }
      if (!event.attacked && event.delivered.seal == event.expected.seal) {
        visit({edge.state, node.kept, at, edge.step});
        if (node.kept == 0) {
          visit({edge.state, edge.sent, at, edge.step});
        }
      }
    }
  }

  Model model_;
  Property wanted_;
  Numbering<State> states_;
  Numbering<Step> steps_;
  Numbering<Message> messages_;
  std::vector<Known> known_;
  std::vector<Node> nodes_;
  Moves<State> moves_;
  Verdict verdict_;
};

/// A channel. Free slots are blank, so that equal queues have equal bytes.
template <class T>
struct Fifo {
  std::array<T, 2> slots{};
  Small size = 0;

  bool empty() const { return size == 0; }
  bool full() const { return size == slots.size(); }
  const T* begin() const { return slots.data(); }
  const T* end() const { return slots.data() + size; }
  void push(const T& item) { slots.at(size++) = item; }
  T pop() {
    const T first = slots.front();
    std::shift_left(slots.begin(), slots.end(), 1);
    slots.back() = {};
    --size;
    return first;
  }
  bool operator==(const Fifo&) const = default;
};

} // namespace laegis::test::protocol
