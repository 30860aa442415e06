#include "scenarios/replay/profile/formats/profile_files.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <cstring>
#include <filesystem>
#include <fstream>

namespace laegis::nsys {

ProfileFiles::ProfileFiles(std::string calls, std::string work)
    : calls_(std::move(calls)), work_(std::move(work)), format_(format_of(calls_)) {
  if (format_of(work_) != format_ || (format_ != Format::csv && work_ != calls_)) {
    throw InputError(work_ + ": a profile is one SQLite or JSON file, or two CSV reports");
  }
  if (format_ == Format::csv && work_ == calls_) {
    throw InputError(work_ + ": a profile of one file ends in .sqlite, .json or .json.gz. CSV "
                             "needs two reports, cuda_api_trace and cuda_gpu_trace");
  }
}

ProfileFiles::Format ProfileFiles::format_of(const std::string& file) {
  if (!std::ifstream{file} || std::filesystem::is_directory(file)) {
    throw InputError(file + ": cannot open it: " +
                     std::strerror(std::filesystem::is_directory(file) ? EISDIR : errno));
  }
  const auto ends_in = [name = normalised(file)](std::initializer_list<const char*> endings) {
    return std::ranges::any_of(endings, [&](const char* each) { return name.ends_with(each); });
  };
  if (ends_in({".nsys-rep", ".qdrep"})) {
    throw InputError(file + ": only Nsight Systems reads its .nsys-rep format. Run `nsys export "
                            "--type sqlite` on it, and give the .sqlite file");
  }
  if (ends_in({".sqlite.xz", ".sqlite.gz", ".sqlite.zst", ".json.xz", ".json.zst", ".zip"})) {
    throw InputError(file + ": unpack it first");
  }
  return ends_in({".sqlite", ".sqlite3", ".db"}) ? Format::sqlite
         : ends_in({".json", ".json.gz"})        ? Format::kineto
                                                 : Format::csv;
}

Profile ProfileFiles::read() const {
  switch (format_) {
  case Format::sqlite: return read_sqlite_export(calls_);
  case Format::kineto: return read_kineto_trace(calls_);
  default: return read_csv_reports(calls_, work_);
  }
}

} // namespace laegis::nsys
