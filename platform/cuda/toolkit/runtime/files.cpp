// Linux fails a system call on a page that we have not been granted, and raises no fault. So files
// reach managed and pinned memory through an ordinary buffer.
#include "platform/cuda/toolkit/runtime/link.h"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace {

bool is_ours(const void* pointer) {
  return laegis::cuda::is_global(laegis::cuda::word_of(pointer));
}

template <auto ours>
auto original(const char* name) {
  static const auto theirs = reinterpret_cast<decltype(ours)>(dlsym(RTLD_NEXT, name));
  return theirs;
}

/// `read` returns how many units it has read.
template <class Read>
auto read_into(void* to, std::size_t units, std::size_t unit, Read read) {
  if (!is_ours(to)) {
    return read(to);
  }
  std::vector<char> buffer(units * unit);
  const auto done = read(buffer.data());
  std::memcpy(to, buffer.data(), done > 0 ? static_cast<std::size_t>(done) * unit : 0);
  return done;
}

template <class Write>
auto write_from(const void* from, std::size_t size, Write write) {
  return is_ours(from) ? write(std::string(static_cast<const char*>(from), size).data())
                       : write(from);
}

} // namespace

extern "C" {

ssize_t read(int file, void* to, size_t size) {
  return read_into(to, size, 1, [&](void* at) { return original<read>("read")(file, at, size); });
}

ssize_t pread(int file, void* to, size_t size, off_t offset) {
  return read_into(to, size, 1,
                   [&](void* at) { return original<pread>("pread")(file, at, size, offset); });
}

size_t fread(void* to, size_t size, size_t count, FILE* file) {
  return read_into(to, count, size,
                   [&](void* at) { return original<fread>("fread")(at, size, count, file); });
}

ssize_t write(int file, const void* from, size_t size) {
  return write_from(from, size,
                    [&](const void* at) { return original<write>("write")(file, at, size); });
}

ssize_t pwrite(int file, const void* from, size_t size, off_t offset) {
  return write_from(from, size, [&](const void* at) {
    return original<pwrite>("pwrite")(file, at, size, offset);
  });
}

size_t fwrite(const void* from, size_t size, size_t count, FILE* file) {
  return write_from(from, size * count, [&](const void* at) {
    return original<fwrite>("fwrite")(at, size, count, file);
  });
}

/// Which `std::ofstream` calls.
ssize_t writev(int file, const iovec* parts, int count) {
  std::string joined;
  for (const iovec& part : std::span{parts, static_cast<std::size_t>(count)}) {
    joined.append(static_cast<const char*>(part.iov_base), part.iov_len);
  }
  return write(file, joined.data(), joined.size());
}
}
