#pragma once

#include "firmware/runtime/runtime.h"
#include "models/base/crypto/hash.h"
#include "models/base/util/errors.h"

namespace laegis {

class BackgroundSha256;

/// Reads a workload's output back, hashes it, and compares it with a reference, bit for bit.
class Verifier {
public:
  Verifier(Runtime& runtime, bool real_data);
  ~Verifier();

  /// `expected(i)` is the reference's element `i`. It is called in order, and not in timing mode.
  template <class T, class Reference>
  void check(std::string_view name, const Array<T>& array, Reference expected) {
    std::array<T, elements_per_chunk<T>> found{};
    std::array<T, found.size()> wanted{};
    for (Count first = 0; first < array.size; first += found.size()) {
      const Count count = std::min<Count>(found.size(), array.size - first);
      runtime_.read(array, first, std::span{found}.first(count));
      if (real_data_) {
        for (Count i = 0; i < count; ++i) {
          wanted[i] = expected(first + i);
        }
        compare({name, array.at(first), first, Bytes{sizeof(T)}, array.stride},
                std::as_bytes(std::span{found}.first(count)), std::as_bytes(std::span{wanted}));
      }
    }
  }

  /// `reference()` returns the whole array as a vector. It is not called in timing mode.
  template <class T, class Reference>
  void check_against(std::string_view name, const Array<T>& array, Reference reference) {
    const std::vector<T> expected = real_data_ ? reference() : std::vector<T>{};
    check(name, array, [&](Count i) { return expected.at(i); });
  }

  /// Whether anything was compared. The rest means something only then.
  bool checked() const { return checked_; }
  const std::optional<Failure>& mismatch() const { return mismatch_; }
  std::string sha256();

private:
  struct Chunk {
    std::string_view array;
    VirtAddr address;
    Count first;
    Bytes element;
    Bytes stride;
  };

  void compare(const Chunk& chunk, ByteView found, ByteView wanted);

  Runtime& runtime_;
  bool real_data_;
  bool checked_ = false;
  std::unique_ptr<BackgroundSha256> hash_;
  std::optional<Failure> mismatch_;
};

} // namespace laegis
