#include "platform/report/report.h"

#include "platform/report/findings/findings.h"
#include "tests/platform/report/page_elements.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::test {
namespace {

Json result_of(Count time_ns) {
  const Count tenth = time_ns / 10;
  return {{"status", "ok"},
          {"time_ns", time_ns},
          {"config", {{"hbm.stacks", 4}, {"varies", time_ns}}},
          {"breakdown_ns", {{"kernel", 2 * tenth}, {"cpu_crypto", 3 * tenth}, {"link", 5 * tenth}}},
          {"counters",
           {{"driver.batches", 40},
            {"driver.active_ns", 5 * tenth},
            {"driver.false_idle_ns", tenth},
            {"driver.true_idle_ns", 4 * tenth},
            {"driver.phase.prepare_ns", tenth},
            {"driver.phase.transfer_ns", 5 * tenth},
            {"driver.helper.busy_ns", 7 * tenth},
            {"driver.preencrypted_used", 1234},
            {"driver.preencrypted_wasted", 56}}},
          {"timeline", {{"bin_ns", 4 * tenth}, {"link", {100, 50, 0}}, {"sms", {0, 0, 100}}}}};
}

/// Slow takes 8 ms on each workload. Fast takes 4 ms on one and 1 ms on the other.
Findings two_by_two() {
  return {"Title",
          "",
          "Slow",
          {"workload.model"},
          {{"Slow", {"gemm"}, result_of(8'000'000), "", 1, 0, true},
           {"Slow", {"bfs"}, result_of(8'000'000), "", 1, 0, true},
           {"Fast", {"gemm"}, result_of(4'000'000), "", 2, 1},
           {"Fast", {"bfs"}, result_of(1'000'000), "", 8, 1}},
          {{"Slow"}, {"Fast", 5, 6.4}}};
}

TEST_CASE("a report sets ours beside the reference") {
  const std::string page = html_report(two_by_two());
  CHECK(contains(page, "Fast</td><td>4.00×</td><td>5.00×</td><td>−20.0%</td>"
                       "<td>8.00×</td><td>6.40×</td><td>+25.0%</td>"));
  CHECK(contains(page, "geomean, Fast: 4.00×"));
  CHECK(
      contains(page, "The speedup over Slow is 4.00× for Fast. These are geometric means over 2 "));
}

TEST_CASE("a fitted row does not look like a predicted one") {
  Findings findings = two_by_two();
  findings.cases[0] = {"Slow", 1, {}, true};
  const std::string page = html_report(findings);
  CHECK(contains(page, "<td>0.0%</td><td>fitted</td>"));
  CHECK(contains(page, "<td>−20.0%</td><td>predicted</td>"));
  const auto fill = [&](const std::string& tip) {
    const std::string attributes = shape(parse(page), tip).attributes;
    return attributes.substr(attributes.find("fill"));
  };
  CHECK(fill("Slow, ours: 1.00×") != fill("Fast, ours: 4.00×"));
}

TEST_CASE("a workload that one row lacks is in no row's mean and the page says so") {
  Findings findings = two_by_two();
  findings.cases.push_back({"Third"});
  findings.runs.push_back({"Third", {"gemm"}, result_of(2'000'000), "", 4, 2});
  findings.runs.push_back({"Third", {"bfs"}, {}, "it has not run", {}, 2});
  const std::string page = html_report(findings);
  CHECK(contains(page, "geomean, Fast: 2.00×"));
  CHECK(contains(page, "geomean, Third: 4.00×"));
  CHECK(contains(page, "bfs, Fast: 8.00×"));
  CHECK(contains(page, "means are without bfs in every row"));
}

TEST_CASE("a report derives the driver's activity from the counters") {
  const std::string page = html_report(two_by_two());
  CHECK(contains(page, "Fast, gemm, true idle: 40.0%"));
  // 2.4 ms in 40 batches, of which 1.2 ms is encryption.
  CHECK(contains(page, "Fast, gemm</td><td>40</td><td>2.400 ms</td><td>60.0 µs</td><td>50.0%</td>"
                       "<td>2.800 ms</td><td>1,234</td><td>56</td>"));
  // The last of the three bins is half as long as the others.
  CHECK(contains(page, "copying pages: mean 60.0%, peak 100.0%"));
  CHECK(contains(page, "running: mean 20.0%, peak 100.0%"));
}

TEST_CASE("a report shows the four parts of the runs that copy and the figures of any run") {
  Findings findings = two_by_two();
  for (Findings::Run& run : findings.runs) {
    run.result["four_parts"] = {{"copies_ns", 4'000'000},
                                {"launch_ns", 1'000'000},
                                {"execution_ns", 5'000'000},
                                {"other_ns", 0},
                                {"alpha", 0.25},
                                {"beta", 0.2},
                                {"klr", 4.5}};
  }
  CHECK_FALSE(contains(html_report(findings), "Copies and launches"));
  CHECK_FALSE(contains(html_report(findings), "figures"));

  findings.runs[0].result["counters"]["runtime.copies"] = 3;
  findings.runs[1].result["figures"] = {{"error", -0.125}, {"source", "<a>"}};
  const std::string page = html_report(findings);
  CHECK(shape(parse(page), "Slow, gemm, copies, not overlapped: 3.000 ms").name == "rect");
  CHECK(contains(page, "Slow, gemm, execution, not overlapped: 4.000 ms"));
  CHECK(contains(page, "Slow, gemm</td><td>4.000 ms</td><td>25.0%</td><td>1.000 ms</td>"
                       "<td>5.000 ms</td><td>20.0%</td>"));
  CHECK_FALSE(contains(page, "Slow, bfs, launch and queuing"));
  CHECK(contains(page, "error</td><td>-0.125</td>"));
  CHECK(contains(page, "source</td><td>&lt;a&gt;</td>"));

  findings.runs[2].result["figures"] = {{"source", "b"}};
  CHECK(contains(html_report(findings), "Slow, bfs</td><td>-0.125</td><td>&lt;a&gt;</td>"));
}

TEST_CASE("bars and columns are as long as their values") {
  const std::vector<Element> page = parse(html_report(two_by_two()));
  const auto near = [](double pixels) { return Approx(pixels).margin(0.5); };
  const Element one = shape(page, "Slow, ours: 1.00×");
  CHECK(one.number("width") > 50);
  CHECK(shape(page, "Fast, ours: 4.00×").number("width") == near(4 * one.number("width")));
  CHECK(shape(page, "bfs, Fast: 8.00×").number("height") ==
        near(4 * shape(page, "gemm, Fast: 2.00×").number("height")));

  const Element kernel = shape(page, "Slow, bfs, kernel: 1.600 ms");
  const Element link = shape(page, "Slow, bfs, link: 4.000 ms");
  CHECK(link.number("width") == near(2.5 * kernel.number("width")));
  CHECK(link.number("x") == near(kernel.number("x") + kernel.number("width")));
}

TEST_CASE("seeds are averaged and failed runs are listed instead") {
  Findings findings = two_by_two();
  findings.axes.emplace_back("seed");
  for (Findings::Run& run : findings.runs) {
    run.axis_values.emplace_back("1");
  }
  Json stalled = result_of(900'000'000);
  stalled["status"] = "stalled";
  stalled["message"] = "nothing has completed";
  findings.runs.push_back({"Fast", {"gemm", "2"}, result_of(2'000'000), "", 4, 1});
  findings.runs.push_back({"Fast", {"bfs", "2"}, result_of(500'000), "", 16, 1});
  findings.runs.push_back({"Fast", {"gemm", "3"}, stalled, "", {}, 1});
  findings.runs.push_back({"Fast", {"bfs", "3"}, {}, "killed by signal 9", {}, 1});
  const std::string page = html_report(findings);
  CHECK(contains(page, "gemm, Fast: 3.00×"));
  CHECK(contains(page, "geomean, Fast: 6.00×"));
  CHECK(contains(page, "Fast, gemm, link: 1.500 ms"));
  for (const char* cell : {"Fast, gemm, seed 3", "nothing has completed", "killed by signal 9"}) {
    CHECK(contains(page, cell + std::string{"</td>"}));
  }
}

TEST_CASE("without a baseline a report shows times") {
  Findings findings{"", "", "", {"driver.prefetcher.threshold", "driver.batch_size"}, {}, {}};
  for (const Count threshold : {1U, 51U}) {
    for (const Count batch : {32U, 128U}) {
      findings.runs.push_back({"",
                               {std::to_string(threshold), std::to_string(batch)},
                               result_of(threshold * batch * 10'000),
                               "",
                               {}});
    }
  }
  const std::string page = html_report(findings);
  CHECK(shape(parse(page), "128, threshold 51: 65.28 ms").name == "rect");
  CHECK(shape(parse(page), "51, batch_size 32: 16.32 ms").name == "circle");
  CHECK_FALSE(contains(page, "peedup"));
}

TEST_CASE("a report lists only the parameters that all runs share") {
  const std::string page = html_report(two_by_two());
  CHECK(contains(page.substr(page.rfind("<details>")), "hbm.stacks"));
  CHECK_FALSE(contains(page, "varies"));
}

TEST_CASE("names from users' files stay text") {
  const auto page_with = [](const std::string& name) {
    Json result = result_of(1'000'000);
    result["config"][name] = result["version"] = result["message"] = name;
    Json failed = result;
    failed["status"] = name;
    return html_report({name,
                        name,
                        name,
                        {name},
                        {{name, {name}, result, "", 1, 0},
                         {"b", {"b"}, result, "", 2},
                         {name, {"b"}, failed, "", {}},
                         {"b", {name}, {}, name, {}}},
                        {{name, 1, 1}}});
  };
  const std::string name = GENERATE(as<std::string>{}, "</script><script>alert(1)</script>",
                                    "\" onload=\"x", "</title></svg><img src=x>", "a&b{}]]><!--",
                                    "\xff\xc3(\x01\xed\xa0\x80", std::string(55, 'x') + "ééé&");
  CAPTURE(name);
  const std::string text = page_with(name);
  const std::vector<Element> page = parse(text);
  const std::vector<Element> plain = parse(page_with("plain"));
  for (const char* element : {"script", "svg", "img", "td", "option"}) {
    CHECK(count_of(page, element) == count_of(plain, element));
  }
  CHECK(page.back().text == plain.back().text); // the script
  CHECK_FALSE(contains(text, "onload=\""));
  CHECK_FALSE(contains(text, "\x01"));
  CHECK(contains(page_with("a<b>&\"é"), "<h1>a&lt;b&gt;&amp;&quot;é</h1>"));
}

TEST_CASE("a report of a real run refers to nothing outside and each chart stands alone") {
  const Json result = run({"data=timing", "workload.footprint=4MiB"});
  const std::string text = html_report({"", "", "", {}, {{"", {}, result, "", {}}}, {}});
  const std::vector<Element> page = parse(text);
  CHECK(count_of(page, "svg") == 10);
  CHECK(count_of(page, "button") == 5);
  for (const Element& element : page) {
    CAPTURE(element.name, element.attributes);
    CHECK(contains(element.attributes, "xmlns=\"http://www.w3.org/2000/svg\"") ==
          (element.name == "svg"));
    CHECK(contains(element.attributes, "href") == contains(element.attributes, "href=\"#"));
  }
  for (const char* outside : {"src=", "url(", "@import", "https:", "<link"}) {
    CHECK_FALSE(contains(text, outside));
  }
  for (auto at = text.find("<svg"); at != std::string::npos; at = text.find("<svg", at + 1)) {
    CHECK_FALSE(contains(text.substr(at, text.find("</svg>", at) - at), "class="));
  }
}

TEST_CASE("findings that lack almost everything still make a page") {
  CHECK(count_of(parse(html_report({})), "svg") == 0);
  const char* result = GENERATE(
      "null", "7", "[1]", "{}", R"({"status": "ok"})", R"({"status": 3, "config": 4})",
      R"({"status": "ok", "time_ns": 0, "counters": {"driver.active_ns": 0, "driver.batches": 0}})",
      R"({"status": "ok", "time_ns": -1, "counters": [], "breakdown_ns": {"link": "x"}})",
      R"({"status": "ok", "time_ns": 5, "timeline": {"bin_ns": 9, "sms": [1, null], "link": [2]}})");
  CAPTURE(result);
  Findings findings = two_by_two();
  findings.cases.push_back({"Odd", NAN, 0});
  findings.runs.push_back({"Odd", {}, Json::parse(result), "", INFINITY, 2});
  CHECK(contains(html_report(findings), "gemm, Fast: 2.00×"));
  parse(html_report(findings));
  for (Findings::Run& run : findings.runs) {
    run.result = Json::parse(result);
    run.speedup = 0;
  }
  parse(html_report(findings));
}

TEST_CASE("a report of thousands of runs stays small and says what it leaves out") {
  Findings findings{"", "", "first", {"workload.model"}, {}, {}};
  const Json result = result_of(1'000'000);
  for (int i = 0; i < 5000; ++i) {
    findings.runs.push_back(
        {fmt::format("case {}", i / 50), {fmt::format("w{}", i % 50)}, result, "", 2});
  }
  const std::string page = html_report(findings);
  CHECK(page.size() < 6'000'000);
  CHECK(contains(page, "64 of 100 rows"));
  CHECK(contains(page, "24 of 50 columns"));
  CHECK(contains(page, "(the first 4 of 50)"));
}

} // namespace
} // namespace laegis::test
