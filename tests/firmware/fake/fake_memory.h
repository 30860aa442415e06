#pragma once

#include "models/base/util/bytes.h"

#include <cstring>
#include <map>

namespace laegis::test {

/// Host memory from here up is shared with devices.
inline constexpr HostAddr shared_base{std::uint64_t{1} << 40};

/// Sparse memory that takes no time. Bytes that were never written read as `blank`.
template <class Addr>
class FakeMemory {
public:
  explicit FakeMemory(std::byte blank) { blank_.fill(blank); }

  void read(Addr address, ByteSpan into) {
    for_each_piece(address, into, [](std::byte* memory, ByteSpan piece) {
      std::memcpy(piece.data(), memory, piece.size());
    });
  }
  void write(Addr address, ByteView from) {
    for_each_piece(address, from, [](std::byte* memory, ByteView piece) {
      std::memcpy(memory, piece.data(), piece.size());
    });
  }

  template <Plain T>
  T get(Addr address) {
    T value{};
    read(address, writable_bytes_of(value));
    return value;
  }

  void flip_bit(Addr address) { write(address, bytes_of(get<std::byte>(address) ^ std::byte{1})); }

private:
  template <class Span, class Visit>
  void for_each_piece(Addr address, Span bytes, Visit visit) {
    while (!bytes.empty()) {
      const Bytes offset = address.offset_in(page_size);
      const Bytes size = std::min(size_of(bytes), page_size - offset);
      PageBuffer& page = pages_.try_emplace(address.value / page_size.value, blank_).first->second;
      visit(page.data() + offset.value, bytes.first(size.value));
      address += size;
      bytes = bytes.subspan(size.value);
    }
  }

  PageBuffer blank_{};
  std::map<Count, PageBuffer> pages_;
};

} // namespace laegis::test
