#include "firmware/runtime/workload.h"
#include "tests/platform/runs.h"

#include <numeric>

namespace laegis::test {
namespace {

const Model large_elements = workload_seam.model("test-large-elements");
const Param<bool> expects_wrongly{large_elements, "workload.expects_wrongly", false,
                                  "Spoils the reference."};

template <std::size_t Words>
struct Wide {
  static Wide of(Count value) {
    Wide wide;
    std::iota(wide.words.begin(), wide.words.end(), static_cast<std::uint32_t>(value));
    return wide;
  }
  friend Wide operator+(Wide left, const Wide& right) {
    std::ranges::transform(left.words, right.words, left.words.begin(), std::plus{});
    return left;
  }

  std::array<std::uint32_t, Words> words;
};

template <class Element>
BlockTask add_seven(Block& block, Array<Element> array, std::vector<std::uint32_t> indices) {
  const std::vector operands(indices.size(), Element::of(7));
  block.atomic<std::plus<>>(array, indices, operands);
  co_await Block::wait();
}

/// Three blocks each add to every element that lies across the end of a page.
class LargeElements : public Workload {
public:
  explicit LargeElements(const Config& config) : expects_wrongly_(config[expects_wrongly]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    add_across_pages<Wide<3>>(runtime, verifier, "small");
    add_across_pages<Wide<2501>>(runtime, verifier, "large");
  }

private:
  template <class Element>
  void add_across_pages(Runtime& runtime, Verifier& verifier, const char* name) const {
    const auto array = runtime.allocate<Element>((5_MiB).value / sizeof(Element), {Flow::both});
    const auto straddles = [&](Count i) {
      return array.at(i).offset_in(page_size) + Bytes{sizeof(Element)} > page_size;
    };
    std::vector<std::uint32_t> indices;
    for (std::uint32_t i = 0; i < array.size; ++i) {
      if (straddles(i)) {
        indices.push_back(i);
      }
    }
    runtime.fill(array, Element::of);
    runtime.launch({name, 3, 32, [=](Block& block) { return add_seven(block, array, indices); }});
    runtime.synchronize();
    verifier.check(name, array, [&](Count i) {
      const Element seven = Element::of(7);
      Element sum = straddles(i) ? Element::of(i) + seven + seven + seven : Element::of(i);
      sum.words.back() += expects_wrongly_ && sizeof(Element) > page_size.value ? 1U : 0U;
      return sum;
    });
  }

  bool expects_wrongly_;
};

[[maybe_unused]] const Registered large_elements_registered =
    workload_seam.add<LargeElements>(large_elements, "Atomics on elements that span pages.");

TEST_CASE("Atomics and the host's calls handle elements that span pages and blocks") {
  for (const std::string scheme : {"plain", "laegis-ifn", "lite", "pssm"}) {
    for (const std::string memory : {"100%", "4MiB"}) {
      CAPTURE(scheme, memory);
      const Sets sets{"workload.model=test-large-elements", "scheme=" + scheme,
                      "driver.memory_limit=" + memory};
      const Json real = run(sets);
      INFO(real["message"]);
      CHECK(real["verified"] == true);
      CHECK(run(sets + Sets{"data=timing"})["time_ns"] == real["time_ns"]);
    }
  }
}

TEST_CASE("A mismatch in a large element names its byte and stays short") {
  const Json result = run({"workload.model=test-large-elements", "workload.expects_wrongly=true"});
  const std::string message = result["message"];
  CHECK(contains(message, "large[0] has, from its byte 10000, the bytes"));
  CHECK(message.size() < 300);
}

} // namespace
} // namespace laegis::test
