// A link that prints in every way that it can, reads one file and writes another.
#include "models/pcie/link.h"

#include <fstream>
#include <iostream>

namespace laegis {
namespace {

const Model talkative = link_seam.model("talkative", "pcie");
const Param<Path> table{talkative, "pcie.table", "A file or a folder that it might read."};
const Param<Path> diary{talkative, "pcie.diary", "A file that it writes."};

struct Talk {
  Talk(Link& link, Context& context) {
    std::cout << "talk on cout\n";
    std::printf("talk on printf\n");
    SC_REPORT_INFO("/talk/hello", ("a note on " + context.config[table].text).c_str());
    std::ofstream{context.config[diary].text, std::ios::app} << "one more run\n";
    link.from_host.intercept([](const Transaction& each, Time at, const auto& next) {
      SC_REPORT_WARNING("/talk/mmio", ("access at " + std::to_string(at.count())).c_str());
      return next(each, at);
    });
  }
};

const int loaded = std::puts("talk while loading");
const Registered registered = link_seam.wrap<Talk>(talkative, "It talks.");

} // namespace
} // namespace laegis
