#include "platform/cuda/compiler/compiler.h"

#include "models/base/util/errors.h"
#include "models/base/util/temporary_folder.h"
#include "platform/cuda/compiler/chevrons.h"
#include "platform/cuda/compiler/toolkit.h"
#include "platform/io/external_program.h"
#include "platform/io/input_guard.h"
#include "platform/io/output_file.h"

#include <boost/algorithm/string.hpp>
#include <boost/program_options/parsers.hpp>

#include <iostream>

namespace laegis::cuda {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

Words words_in(const std::string& line) {
  return boost::program_options::split_unix(line, " \n", "", "");
}

/// nvcc accepts or forgives these, so programs have them. One is to pass an unset variable, as to
/// a shuffle; clang would otherwise drop the branch that leaves it unset.
const Words forgiving = words_in("-fno-strict-aliasing -Xclang -no-enable-noundef-analysis");
const Words lenient =
    forgiving + words_in("-std=gnu++17 -fno-strict-return -Wno-c++11-narrowing -Wno-register "
                         "-Wno-reserved-user-defined-literal -Wno-dynamic-exception-spec");
const Words lenient_c =
    forgiving +
    words_in(
        "-x c -fcommon -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion");
// The SDK's version chooses how a launch calls the runtime.
const Words as_cuda =
    words_in("-x cuda -nocudainc -nocudalib --cuda-path=none --cuda-gpu-arch=sm_90 "
             "--cuda-feature=+ptx80 -Xclang -target-sdk-version=12.0 -include cuda_runtime.h");
// The translator optimises, once it has all the files.
const Words for_device =
    words_in("--cuda-device-only -O3 -Xclang -disable-llvm-passes -gline-tables-only "
             "-fdebug-compilation-dir=. -emit-llvm");

class Compiler {
public:
  explicit Compiler(const Compilation& job) : toolkit_(ready_toolkit()) {
    for (const std::string& folder : job.include_folders) {
      common_.push_back("-I" + folder);
    }
    for (const std::string& definition : job.definitions) {
      common_.push_back("-D" + definition);
    }
    common_ = common_ + Words{"-isystem", toolkit_.headers(),         "-w", "-c", "-MMD",
                              "-MF",      scratch_.path() / "headers"};
  }

  void add(std::string source, std::string_view extension) {
    source.insert(0, source.starts_with('-') ? "./" : "");
    objects_.push_back(scratch_.path() / (std::to_string(objects_.size()) + ".o"));
    // nvcc does not optimise host code unless asked, so programs get away with overflow.
    const Words for_host{"-O2", "-fwrapv", source, "-o", objects_.back()};
    if (extension != ".cu") {
      run_clang((extension == ".c" ? lenient_c : lenient + Words{"-x", "c++"}) + for_host);
      return;
    }
    // In place of its device code, each file registers its own number.
    const std::string number = objects_.back() + ".number";
    write_file(number, std::to_string(bitcode_.size()) + '\0');
    bitcode_.push_back(objects_.back() + ".bc");
    const Words device = for_device + Words{source, "-o", bitcode_.back()};
    Words language = lenient + as_cuda;
    try {
      run_clang(language + device);
    } catch (const InputError&) {
      const Words copies = respelled_files_of(source);
      if (copies.empty()) {
        throw;
      }
      language = language + copies;
      run_clang(language + device);
    }
    run_clang(language +
              Words{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", number} +
              for_host);
  }

  /// Returns the executable's path.
  std::filesystem::path link() const {
    const std::filesystem::path& folder = scratch_.path();
    run(toolkit_.translator(), Words{folder / "image", toolkit_.folder} + bitcode_);
    write_file(folder / "image.s", ".section .note.GNU-stack,\"\"\n.section .laegis_image,\"a\"\n"
                                   ".incbin \"image\"\n");
    run(clang, {"-working-directory", folder, "-c", "image.s", "-o", folder / "image.o"});
    run(clang, objects_ + Words{folder / "image.o", toolkit_.runtime(), "-pthread", "-ldl", "-o",
                                folder / "program"});
    return folder / "program";
  }

private:
  /// Has clang read a copy in place of each file whose launches it cannot parse.
  Words respelled_files_of(const std::string& source) const {
    Words copies;
    run_program(clang, common_ + lenient + as_cuda +
                           Words{"--cuda-device-only", "-E", source, "-o", "/dev/null"});
    for (const std::string& file : files_read()) {
      const std::string text = contents_of(file);
      if (const std::string joined = with_joined_chevrons(text); joined != text) {
        const std::string copy = objects_.back() + std::to_string(copies.size());
        write_file(copy, joined);
        copies = copies + Words{"-Xclang", "-remap-file", "-Xclang", file + ';' + copy};
      }
    }
    return copies;
  }

  /// By the last run of clang, which lists them as a rule for make.
  Words files_read() const {
    std::string rule = contents_of(scratch_.path() / "headers");
    boost::replace_all(rule, "\\\n", "");
    boost::replace_all(rule, "\\ ", std::string(1, '\0'));
    boost::replace_all(rule, "\\#", "#");
    boost::replace_all(rule, "$$", "$");
    Words files = words_in(rule);
    for (std::string& file : files) {
      std::ranges::replace(file, '\0', ' ');
    }
    return files;
  }

  void run_clang(const Words& words) const {
    run(clang, common_ + words);
    std::ranges::for_each(files_read(), guard_input);
  }

  static void run(const std::string& program, const Words& words) {
    if (const ProgramExit ran = run_program(program, words); ran.status != 0) {
      // Clang refuses this itself, without the name that people know it by.
      const bool launches = boost::contains(ran.output, "reference to __global__ function");
      throw InputError("the program was not built:\n" + ran.output +
                       (launches ? "\nlaegis cc does not support dynamic parallelism" : ""));
    }
  }

  Toolkit toolkit_;
  ScratchFolder scratch_{std::filesystem::absolute(temporary_folder())};
  Words common_;
  Words objects_;
  Words bitcode_;
};

std::string extension_of(const std::string& source) {
  std::string extension = boost::to_lower_copy(std::filesystem::path{source}.extension().string());
  constexpr std::array known{".cu", ".cpp", ".cc", ".cxx", ".c"};
  if (std::ranges::count(known, extension) == 0) {
    throw InputError(source + ": a source's name ends in .cu, .cpp, .cc, .cxx or .c");
  }
  if (!std::filesystem::is_regular_file(source)) {
    throw InputError(source + ": there is no such file");
  }
  return extension;
}

} // namespace

void compile(const Compilation& job) {
  namespace fs = std::filesystem;
  for (const std::string& source : job.sources) {
    extension_of(source);
    guard_input(source);
  }
  OutputFile output{job.program};
  Compiler compiler{job};
  for (const std::string& source : job.sources) {
    compiler.add(source, extension_of(source));
  }
  const fs::path built = compiler.link();
  if (is_guarded_input(job.program)) { // a source, or any header that one includes
    throw InputError("-o " + job.program + ": an input is the same file");
  }
  output.stream() << std::ifstream{built, std::ios::binary}.rdbuf();
  output.commit();
  if (fs::is_regular_file(job.program)) {
    fs::permissions(job.program, fs::status(built).permissions());
  }
}

} // namespace laegis::cuda
