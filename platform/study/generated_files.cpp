#include "platform/study/generated_files.h"

#include "platform/report/report.h"
#include "platform/study/tables.h"

#include <fstream>

namespace laegis {

bool GeneratedFile::recognises(const std::filesystem::path& file) const {
  std::string head(65536, '\0');
  std::ifstream stream{file, std::ios::binary};
  stream.read(head.data(), std::ssize(head));
  head.resize(static_cast<std::size_t>(stream.gcount()));
  const bool is_empty = head.empty() && stream.eof(); // as a full disk or a crash leaves it
  return is_empty || (head.starts_with(start) && head.find(hallmark) != std::string::npos);
}

std::span<const GeneratedFile> generated_files() {
  static constexpr std::array all{
      GeneratedFile{"results.csv", results_csv, "case,", ",status,time_ns,speedup,"},
      GeneratedFile{"summary.csv", summary_csv, "case,", ",geomean,max,reference_geomean,"},
      GeneratedFile{"seeds.csv", seeds_csv, "case,", ",seeds,time_ns,time_ns_interval,", true},
      GeneratedFile{"report.html", html_report, "<!DOCTYPE html>",
                    "default-src 'none'; style-src"}};
  return all;
}

} // namespace laegis
