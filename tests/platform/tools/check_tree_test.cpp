#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

/// Each file of a tree, and the one header that it includes.
using Tree = std::map<std::string, std::string>;

/// What the lint says of the tree, to which the included headers are added.
std::string faults_of(const Tree& tree) {
  const Folder folder;
  for (const auto& [file, header] : tree) {
    if (header.ends_with(".h") && !tree.contains(header)) {
      folder.write(header, "");
    }
    folder.write(file, header.empty() ? "" : "#include \"" + header + "\"\n");
  }
  const std::string command = LAEGIS_PYTHON " " LAEGIS_SOURCE "/platform/tools/check_tree.py " +
                              folder.path("") + " 2>" + folder.path("faults");
  const bool passed = std::system(command.c_str()) == 0;
  CHECK(passed == folder.read("faults").empty());
  return folder.read("faults");
}

TEST_CASE("the lint refuses what crosses a layer") {
  CHECK(faults_of({{"firmware/uvm/a.h", "models/abi/hal.h"}, {"models/gpu/a.h", "systemc"}}) == "");
  for (const auto& [file, header] : Tree{{"firmware/uvm/a.h", "systemc"},
                                         {"firmware/uvm/b.h", "models/gpu/gsp.h"},
                                         {"firmware/uvm/core/a.h", "firmware/uvm/copy/a.h"},
                                         {"models/abi/a.h", "models/sim/context.h"},
                                         {"models/gpu/sm/a.h", "models/hbm/hbm.h"},
                                         {"models/cxl/a.h", "models/cpu/a.h"},
                                         {"models/cpu/a.h", "firmware/uvm/uvm.h"},
                                         {"scenarios/workloads/a.cpp", "firmware/uvm/uvm.h"}}) {
    CHECK(faults_of({{file, header}}).starts_with(file + ":1: includes "));
  }
}

TEST_CASE("the lint names a circle of sibling folders at any depth") {
  Tree tree{{"models/gpu/a/x.h", "models/gpu/b/deep/y.h"},
            {"models/gpu/b/z.h", "models/gpu/c/y.h"}};
  CHECK(faults_of(tree) == "");
  tree["models/gpu/c/z.cpp"] = "models/gpu/a/y.h";
  const std::string faults = faults_of(tree);
  CHECK(faults.starts_with("a circle: "));
  for (const auto& [file, header] : tree) {
    CHECK(contains(faults, file + ":1: includes " + header));
  }
}

TEST_CASE("the lint counts a folder's own files as a sibling of its folders") {
  CHECK(contains(
      faults_of({{"platform/a.h", "platform/cli/b.h"}, {"platform/cli/c.h", "platform/d.h"}}),
      "a circle: "));
}

TEST_CASE("the lint refuses a folder of more than 25 source files") {
  Tree tree;
  for (int i = 0; i < 25; ++i) {
    tree["platform/cli/" + std::to_string(i) + ".cpp"];
  }
  CHECK(faults_of(tree) == "");
  tree["platform/cli/more.h"];
  CHECK(contains(faults_of(tree), "platform/cli has 26 source files"));
}

} // namespace
} // namespace laegis::test
