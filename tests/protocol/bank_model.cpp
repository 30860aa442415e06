#include "tests/protocol/bank_model.h"

#include <utility>

namespace laegis::test::protocol {
namespace {

/// The driver may advance or rotate at any time, which includes the times that the real one picks.
class BankModel : private Banks {
  static constexpr Small to_gpu = 0, to_cpu = 1; // directions
  static constexpr Small cpu = 2;                // a place, after the GPUs
  static constexpr Small most_pages = 2;

  enum class Op : Small { decrypt, encrypt, advance };
  struct Command {
    Op op{};
    Small sealed_for = 0;
    Message message{}; // for `encrypt`, as the driver expects it
    Content wanted{};
    bool operator==(const Command&) const = default;
  };
  struct Book { // the driver's
    std::array<std::array<bool, most_pages>, 2> spent{};
    std::array<Message, most_pages> staged{};
    bool operator==(const Book&) const = default;
  };
  struct Gpu {
    Small resets = 0, generation = 0, driver_rv = 0;
    Small rv = 0, updates_due = 0;
    bool has_cached = false;
    Fifo<Command> channel;
    bool operator==(const Gpu&) const = default;
  };
  struct Page {
    Small value = 0;
    std::array<bool, 3> on{false, false, true};
    bool operator==(const Page&) const = default;
  };

public:
  struct State {
    std::array<Gpu, 2> gpus{};
    std::array<Book, 2> books{};
    std::array<Page, most_pages> pages{};
    Small rekeys = 0;
    Small last_holder = cpu; // followed only where an entry wrongly follows its block
    bool operator==(const State&) const = default;
  };

  explicit BankModel(const Banks& banks) : Banks(banks) {}

  void moves(const State& s, Moves<State>& out) const {
    for (Small page = 0; page < pages; ++page) {
      write(s, cpu, page, out);
    }
    for (Small g = 0; g < 2; ++g) {
      for (Small page = 0; page < pages; ++page) {
        write(s, g, page, out);
        seal_ahead(s, g, page, out);
        send(s, g, page, out);
        bring_back(s, g, page, out);
      }
      advance(s, g, out);
      rekey(s, g, out);
      execute(s, g, out);
    }
  }

private:
  static Small other(Small g) { return small(1 - g); }

  bool one_rv() const { return layout != Layout::own || mistake == Mistake::one_entry_in_driver; }

  /// The GPUs whose RV changes with that of `g`.
  std::vector<Small> group_of(Small g) const {
    return one_rv() ? std::vector<Small>{0, 1} : std::vector<Small>{g};
  }

  Small book_of(Small g) const {
    return shared_key && one_rv() && mistake != Mistake::bitmaps_for_each_gpu ? 0 : g;
  }

  Message sealed(const State& s, Small g, Small direction, Small rv, Content content) const {
    const Gpu& gpu = s.gpus[g];
    const auto key = [&](int owner) {
      return small(1 + direction + 2 * (owner + 2 * (gpu.generation + 4 * gpu.resets)));
    };
    Message message{{key(shared_key ? 0 : g), small(rv * pages + content.address), content.address},
                    content};
    if (ledger != Ledger::key_bytes) {
      message.audited_key = key(ledger == Ledger::key_id ? 0 : g);
    }
    return message;
  }

  /// Takes a nonce, and gives the message that it will protect.
  Message spend(State& s, Small g, Small direction, Small page) const {
    s.books[book_of(g)].spent[direction][page] = true;
    return sealed(s, g, direction, s.gpus[g].driver_rv, {0, page, s.pages[page].value});
  }

  static bool queued(const Gpu& gpu, Op op, Small page = 0) {
    return std::ranges::any_of(gpu.channel, [&](const Command& command) {
      return command.op == op && command.wanted.address == page;
    });
  }

  bool can_queue(const State& s, Small g) const {
    const bool behind = s.gpus[g].updates_due != 0 || queued(s.gpus[other(g)], Op::advance);
    return !s.gpus[g].channel.full() && !(advance_holds_other && behind);
  }

  void discard(Book& book, Small page, bool free_nonce) const {
    if (book.staged[page].exists() && (free_nonce || withheld)) {
      book.spent[to_gpu][page] = false;
    }
    book.staged[page] = {};
  }

  void make_exclusive(State& s, Small place, Small page, bool free_nonce) const {
    s.pages[page].on = {};
    s.pages[page].on[place] = true;
    for (Small g = 0; g < 2; ++g) {
      if (mistake != Mistake::write_discards_own_only || place != other(g)) {
        discard(s.books[g], page, free_nonce);
      }
    }
  }

  void write(const State& s, Small place, Small page, Moves<State>& out) const {
    if (!s.pages[page].on[place] || (place != cpu && (queued(s.gpus[place], Op::decrypt, page) ||
                                                      queued(s.gpus[place], Op::encrypt, page)))) {
      return;
    }
    State next = s;
    next.pages[page].value ^= 1;
    make_exclusive(next, place, page, mistake == Mistake::write_frees_nonce);
    out.push_back({{"write", {place}}, next});
  }

  void seal_ahead(const State& s, Small g, Small page, Moves<State>& out) const {
    if (!s.pages[page].on[cpu] || s.pages[page].on[g] || s.books[book_of(g)].spent[to_gpu][page]) {
      return;
    }
    State next = s;
    const Message message = next.books[book_of(g)].staged[page] = spend(next, g, to_gpu, page);
    out.push_back({{"seal-ahead", {g, withheld ? Message{} : message}}, next});
  }

  void send(const State& s, Small g, Small page, Moves<State>& out) const {
    if (!s.pages[page].on[cpu] || s.pages[page].on[g] || !can_queue(s, g)) {
      return;
    }
    State next = s;
    misplace_entry(next, g);
    const bool forwards = forward != Forward::never && s.books[other(g)].staged[page].exists();
    const Small source = forwards ? other(g) : g;
    Book& book = next.books[book_of(source)];
    Message message = std::exchange(book.staged[page], {});
    if (!message.exists()) {
      if (book.spent[to_gpu][page]) {
        return;
      }
      message = spend(next, g, to_gpu, page);
    }
    next.gpus[g].channel.push({Op::decrypt, source, message, {0, page, s.pages[page].value}});
    next.pages[page].on[g] = true;
    out.push_back({{"duplicate", {g, message}}, next});
    make_exclusive(next, g, page, mistake == Mistake::miss_frees_nonce);
    out.push_back({{"migrate", {g, message}}, next});
  }

  /// Both GPUs must be idle, so that the mistake fails by itself and not by a race.
  void misplace_entry(State& s, Small g) const {
    if (mistake != Mistake::entry_is_dropped && mistake != Mistake::entry_travels) {
      return;
    }
    Gpu& from = s.gpus[other(g)];
    Gpu& to = s.gpus[g];
    if (std::exchange(s.last_holder, g) != other(g) || !from.channel.empty() ||
        !to.channel.empty()) {
      return;
    }
    if (mistake == Mistake::entry_travels) {
      to.rv = to.driver_rv = from.rv;
      s.books[g] = {s.books[other(g)].spent, {}};
    } else {
      from.rv = from.driver_rv = 0;
      s.books[other(g)] = {};
    }
  }

  void bring_back(const State& s, Small g, Small page, Moves<State>& out) const {
    if (!s.pages[page].on[g]) {
      return;
    }
    State next = s;
    if (s.pages[page].on[cpu]) {
      next.pages[page].on[g] = false;
      out.push_back({{"drop-copy", {g}}, next});
    } else if (can_queue(s, g) && !s.books[book_of(g)].spent[to_cpu][page] &&
               !queued(s.gpus[g], Op::encrypt, page)) {
      const Message message = spend(next, g, to_cpu, page);
      next.gpus[g].channel.push({Op::encrypt, g, message, message.content});
      out.push_back({{"bring-back", {g}}, next});
    }
  }

  void advance(const State& s, Small g, Moves<State>& out) const {
    if (s.gpus[g].driver_rv + 1 == rvs ||
        (advance_drains_other && !s.gpus[other(g)].channel.empty())) {
      return;
    }
    State next = s;
    Event event{g};
    for (const Small member : group_of(g)) {
      ++next.gpus[member].driver_rv;
      next.books[member] = {};
      if (layout == Layout::broadcast || (member == g && layout != Layout::commanded)) {
        if (!can_queue(s, member)) {
          return;
        }
        next.gpus[member].channel.push({Op::advance});
        ++event.commands;
      }
    }
    out.push_back({{"advance", event}, next});
  }

  void rekey(const State& s, Small g, Moves<State>& out) const {
    if (s.rekeys == rekeys || (rotation_drains_other && !s.gpus[other(g)].channel.empty())) {
      return;
    }
    State rotated = s;
    ++rotated.rekeys;
    State reset = rotated;
    for (const Small member : group_of(g)) {
      const Gpu& old = s.gpus[member];
      rotated.gpus[member] = {old.resets, small(old.generation + 1), 0, 0, 0, false, old.channel};
      reset.gpus[member] = {small(old.resets + (mistake == Mistake::reset_keeps_secret ? 0 : 1)),
                            0,
                            0,
                            0,
                            0,
                            false,
                            old.channel};
      rotated.books[member] = reset.books[member] = {};
    }
    if (s.gpus[g].channel.empty()) {
      out.push_back({{"rotate", {g}}, rotated});
    }
    reset.gpus[g].channel = {};
    if (mistake == Mistake::reset_keeps_staged) {
      reset.books[g].staged = s.books[g].staged;
    }
    for (Page& page : reset.pages) {
      page.on[cpu] |= std::exchange(page.on[g], false); // the application makes a lost page again
    }
    out.push_back({{"reset", {g}}, reset});
  }

  /// A request and its answer are two messages on the link.
  Small look_up_rv(State& s, Small g, Event& event) const {
    const bool caches = layout == Layout::cached || layout == Layout::invalidated;
    if (g == 0 || (layout != Layout::fetched && !caches) || s.gpus[g].has_cached) {
      return s.gpus[g].rv;
    }
    event.link_messages = 2;
    if (caches) {
      s.gpus[g].has_cached = true;
      s.gpus[g].rv = s.gpus[0].rv;
    }
    return s.gpus[0].rv;
  }

  void apply_advance(State& s, Small g, Event& event) const {
    if (layout == Layout::fetched || layout == Layout::cached || layout == Layout::invalidated) {
      ++s.gpus[0].rv;
      if (g == 1 || layout == Layout::invalidated) {
        s.gpus[1].has_cached = false;
        s.gpus[1].rv = 0;
        event.link_messages = 2;
      }
      return;
    }
    ++s.gpus[g].rv;
    if (layout == Layout::lazy || layout == Layout::coherent) {
      ++(layout == Layout::lazy ? s.gpus[other(g)].updates_due : s.gpus[other(g)].rv);
      event.link_messages = 2;
    }
  }

  void copy(State& s, Small g, const Command& command, Small rv, Event& event) const {
    const bool forwarded = command.sealed_for != g && forward != Forward::alone;
    if (forwarded || layout == Layout::commanded) {
      rv = small(command.message.seal.nonce / pages);
    }
    if (command.op == Op::encrypt) {
      event.sent = event.delivered = sealed(s, g, to_cpu, rv, command.wanted);
      event.expected = command.message;
      s.pages[command.wanted.address].on[cpu] = true;
      return;
    }
    event.delivered = command.message;
    event.expected = sealed(s, forwarded ? command.sealed_for : g, to_gpu, rv, command.wanted);
    if (forwarded && forward == Forward::with_rv_and_key) {
      event.expected.seal.key = command.message.seal.key;
    }
  }

  void execute(const State& s, Small g, Moves<State>& out) const {
    if (s.gpus[g].updates_due != 0) {
      State next = s;
      --next.gpus[g].updates_due;
      ++next.gpus[g].rv;
      out.push_back({{"update-arrives", {g}}, next});
    }
    if (s.gpus[g].channel.empty()) {
      return;
    }
    State next = s;
    Event event{g};
    const Command command = next.gpus[g].channel.pop();
    if (command.op == Op::advance) {
      apply_advance(next, g, event);
      out.push_back({{"run-advance", event}, next});
      return;
    }
    const Small rv = look_up_rv(next, g, event);
    copy(next, g, command, rv, event);
    out.push_back({{"run-copy", event}, next});
    if (mistake == Mistake::fetch_can_be_replayed && event.link_messages != 0 && rv != 0) {
      event.attacked = true;
      copy(next, g, command, small(rv - 1), event);
      out.push_back({{"run-copy-with-replayed-rv", event}, next});
    }
  }
};

} // namespace

Verdict check(const Banks& banks, Property wanted) {
  return Search{BankModel{banks}, wanted}.run();
}

} // namespace laegis::test::protocol
