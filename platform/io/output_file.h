#pragma once

#include <filesystem>
#include <fstream>

namespace laegis {

/// A file that appears whole or not at all, even if the program is interrupted. "-" is standard
/// output. Opening it first finds a bad path before a long run.
class OutputFile {
public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream();
  void commit();

private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_; // empty for standard output, devices and pipes
  std::ofstream file_;
  int lock_ = -1; // on the temporary, which tells others that its writer is alive
};

bool names_standard_output(const std::filesystem::path& path);

/// Keeps standard output for an OutputFile. All else that is printed, by anyone, goes to standard
/// error from now on.
void reserve_standard_output();

/// Whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view text);

} // namespace laegis
