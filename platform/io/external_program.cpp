#include "platform/io/external_program.h"

#include <algorithm> // Boost 1.74 needs these two, and does not include them
#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>

namespace laegis {

namespace bp = boost::process;

bool is_on_path(const std::string& program) { return !bp::search_path(program).empty(); }

ProgramExit run_program(const std::string& program, const std::vector<std::string>& arguments) {
  bp::ipstream stream;
  bp::child child{bp::search_path(program), bp::args(arguments), (bp::std_in < bp::null),
                  (bp::std_out & bp::std_err) > stream};
  const std::string output{std::istreambuf_iterator<char>{stream}, {}};
  child.wait();
  return {child.exit_code(), boost::trim_copy(output)};
}

} // namespace laegis
