// The suggestions of Yang and Jog (ISCA 2026, Section V-D), beside a bank for each GPU. Each is
// tried under one key, and under a key for each GPU.

#include "tests/protocol/bank_model.h"
#include "tests/protocol/expectations.h"

namespace laegis::test::protocol {
namespace {

using Layout = Banks::Layout;

/// Even this has one set of bitmaps for each key, and drains both GPUs to rotate.
Banks naive(Layout layout, bool shared_key) {
  return {.layout = layout, .shared_key = shared_key, .rotation_drains_other = true, .rvs = 3};
}

Banks fenced(Layout layout, bool shared_key) {
  Banks banks = naive(layout, shared_key);
  banks.advance_drains_other = banks.advance_holds_other = true;
  return banks;
}

Banks without(bool Banks::* safeguard, Banks banks) {
  banks.*safeguard = false;
  return banks;
}

Banks with(Banks::Mistake mistake, Banks banks) {
  banks.mistake = mistake;
  return banks;
}

struct Price {
  int commands_to_advance, link_messages_to_advance, link_messages_to_copy;
};

void expect_safe_at(const Banks& banks, Price price) {
  const auto costs = expect_safe(banks).costs;
  const auto run = costs.find("run-advance");
  CHECK(costs.at("advance").commands == price.commands_to_advance);
  CHECK((run == costs.end() ? 0 : run->second.link_messages) == price.link_messages_to_advance);
  CHECK(costs.at("run-copy").link_messages == price.link_messages_to_copy);
}

TEST_CASE("a bank for each GPU needs nothing of the other GPU") {
  expect_safe_at(Banks{}, {1, 0, 0});
}

TEST_CASE("a fetched or replicated bank is unsafe if nothing orders an advance between GPUs") {
  for (const bool shared_key : {true, false}) {
    for (const Layout layout :
         {Layout::fetched, Layout::cached, Layout::invalidated, Layout::lazy, Layout::coherent}) {
      CAPTURE(shared_key, layout);
      expect_broken(naive(layout, shared_key), rejection, 3);
      expect_broken(naive(layout, shared_key), wrong_content, 5);
      expect_broken(naive(layout, shared_key), reuse, 8);
    }
  }
}

TEST_CASE("a fetched or replicated bank is safe if each advance fences both GPUs") {
  const std::pair<Layout, Price> designs[] = {{Layout::fetched, {1, 2, 2}},
                                              {Layout::invalidated, {1, 2, 2}},
                                              {Layout::lazy, {1, 2, 0}},
                                              {Layout::coherent, {1, 2, 0}}};
  for (const bool shared_key : {true, false}) {
    for (const auto& design : designs) {
      CAPTURE(shared_key, design.first);
      const Banks banks = fenced(design.first, shared_key);
      expect_safe_at(banks, design.second);
      CHECK_FALSE(check(without(&Banks::advance_drains_other, banks)).safe());
      CHECK_FALSE(check(without(&Banks::advance_holds_other, banks)).safe());
      expect_broken(without(&Banks::rotation_drains_other, banks), rejection, 3);
    }
  }
}

TEST_CASE("a fence does not save a bank whose fetches may be stale") {
  for (const bool shared_key : {true, false}) {
    CAPTURE(shared_key);
    expect_broken(fenced(Layout::cached, shared_key), rejection, 6);
    expect_broken(fenced(Layout::cached, shared_key), reuse, 9);
    expect_broken(with(Banks::Mistake::fetch_can_be_replayed, fenced(Layout::fetched, shared_key)),
                  reuse, 9);
  }
}

TEST_CASE("one RV needs no fence if it reaches each GPU through that GPU's channel") {
  for (const bool shared_key : {true, false}) {
    CAPTURE(shared_key);
    expect_safe_at(naive(Layout::broadcast, shared_key), {2, 0, 0});
    expect_safe_at(naive(Layout::commanded, shared_key), {0, 0, 0});
    for (const Layout layout : {Layout::broadcast, Layout::commanded}) {
      expect_broken(without(&Banks::rotation_drains_other, naive(layout, shared_key)), rejection,
                    3);
    }
  }
}

TEST_CASE("a shared key needs one set of bitmaps, however the RV is kept") {
  for (const Layout layout : {Layout::fetched, Layout::coherent, Layout::broadcast}) {
    CAPTURE(layout);
    expect_broken(with(Banks::Mistake::bitmaps_for_each_gpu, fenced(layout, true)), reuse, 3);
  }
}

} // namespace
} // namespace laegis::test::protocol
