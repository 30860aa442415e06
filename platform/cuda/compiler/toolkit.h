#pragma once

#include "platform/scenario/catalogue.h"

#include <filesystem>

namespace laegis::cuda {

inline constexpr const char* clang = "clang++-19";

/// The sources under toolkit/ and abi/, by their paths from the top of the tree. The build compiles
/// them in as text, so that it needs no LLVM.
std::span<const ShippedFile> toolkit_files();

/// The headers, the translator and the runtime library.
struct Toolkit {
  std::filesystem::path folder;

  std::filesystem::path headers() const { return folder / "platform/cuda/toolkit/include"; }
  std::filesystem::path translator() const { return folder / "translator"; }
  std::filesystem::path runtime() const { return folder / "runtime.o"; }
};

/// From the user's cache, where the first call builds it. Throws an InputError that says what to
/// install.
Toolkit ready_toolkit();

/// A new folder that is removed with all that it holds.
class ScratchFolder {
public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace laegis::cuda
