#include "models/base/util/errors.h"
#include "scenarios/replay/common/csv_table.h"
#include "scenarios/replay/common/step_file.h"
#include "tests/platform/runs.h"

#include <fmt/format.h>

namespace laegis::test {
namespace {

/// Each row as "line:name=start;".
std::string rows_of(const std::string& text) {
  const Folder folder;
  CsvTable table{folder.write("t.csv", text), {"Start", "Thread Name"}};
  std::string rows;
  while (table.next()) {
    rows += fmt::format("{}:{}={};", table.line(), table.text(table.column("thread name")),
                        table.number(table.column("start")));
  }
  return rows;
}

TEST_CASE("a table reads the same however it was saved") {
  CHECK(rows_of("Start (ns),Thread Name\n1.5,a\n") == "2:a=1.5;");
  CHECK(rows_of("\xEF\xBB\xBFSTART,threadname\r\n1.5,a\r\n") == "2:a=1.5;");
  CHECK(rows_of("Thread Name;Start [us];\na;1,5;\n;;\n") == "2:a=1.5;");
  CHECK(rows_of("x\tStart\t Thread Name\n\t1.5 \ta") == "2:a=1.5;");
  CHECK(rows_of("a \"title\n\nStart,Thread Name\n\n# note\n2,\"f(\"\"a\"\",\nb)\"\n3,c\n") ==
        "6:f(\"a\",\nb)=2;8:c=3;");
}

TEST_CASE("a bad table is refused with its line and the cause") {
  const std::string header = "Start (ns),Thread Name\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "t.csv: the file is empty"},
      {"\xFF\xFES", "t.csv:1: the file is in UTF-16"},
      {"Start,Thread Name\r1,a\r", "t.csv:1: the lines end in CR alone"},
      {"title\nStart,Name\n", "t.csv:2: the header has no column named Thread Name"},
      {std::string(1001, '\n') + header, "t.csv:1: there is no header"},
      {"Start,Thread Name,start\n1,a,2\n", "column 'start': the header has this column twice"},
      {header + "1,a\n2", "t.csv:3: column 'Thread Name': the row is cut short"},
      {header + "1,\"a\n", "t.csv:2: the row is cut short: the file ends inside quotes"},
      {header + "1,a\"b\n", "t.csv:2: cell 2 has a stray or unclosed quote"},
      {header + "1,5,a\n", "t.csv:2: the row has 3 cells, but the header has 2"},
      {header + "nan,a\n", "t.csv:2: column 'Start (ns)': 'nan' is not a number"},
      {header + std::string(2 << 20, 'a'), "t.csv:2: the line is longer than the limit of 1MiB"}};
  for (const auto& each : cases) {
    const std::string message = message_of<InputError>([&] { rows_of(each.first); });
    CAPTURE(message);
    CHECK(contains(message, each.second));
  }
}

TEST_CASE("a step file gives back what was written long ago") {
  using traces::Step;
  traces::StepFile file;
  for (Count i = 0; i < 200'000; ++i) {
    file.append({Step::Kind::read, 0, i});
  }
  file.replace(0, {Step::Kind::block, 0, 150'000});
  file.replace(199'999, {Step::Kind::read, 0, 7});
  auto rest = file.read_all();
  auto block = rest.take(rest.next()->value);
  const auto sum = [](traces::StepFile::Cursor& cursor) {
    Count total = 0;
    while (const auto step = cursor.next()) {
      total += step->value;
    }
    return total;
  };
  CHECK(sum(rest) == Count{150'001 + 199'998} * 49'998 / 2 + 7);
  CHECK(sum(block) == Count{150'000} * 150'001 / 2);
}

} // namespace
} // namespace laegis::test
