#include "tests/platform/runs.h"

#include "platform/scenario/plugins.h"
#include "platform/system/systemc_reports.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace laegis::test {

namespace fs = std::filesystem;

Json run(const Sets& sets, const std::string& scenario) {
  show_systemc_reports(); // as the program does, so that they are among the warnings
  return run_in_child_process(Scenario{scenario, sets}.resolve());
}

std::string load_test_plugin(const std::string& name) {
  const std::string path = LAEGIS_TEST_PLUGINS "/lib" + name + ".so";
  load_plugin(path, "the test");
  return " --plugin '" + path + "' ";
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "laegis-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  root_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& text) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream{root_ / name, std::ios::binary} << text;
  return path(name);
}

std::string Folder::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream{root_ / name, std::ios::binary}.rdbuf();
  return text.str();
}

std::vector<std::string> Folder::files() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator{root_}) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Folder::Exit Folder::laegis(const std::string& arguments, const std::string& prefix) const {
  const Folder streams;
  const std::string command =
      fmt::format("cd '{}' && {} '{}' {} >'{}' 2>'{}'", root_.string(), prefix, LAEGIS_PROGRAM,
                  arguments, streams.path("out"), streams.path("err"));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

} // namespace laegis::test
