#pragma once

#include "models/abi/content.h"
#include "models/base/util/bytes.h"

#include <memory>

namespace laegis {

class BackgroundJob;
class Target;
struct Transaction;

/// Zeroed address space that takes memory of the host only where it is written.
class LazyBytes {
public:
  explicit LazyBytes(Bytes size);
  LazyBytes(const LazyBytes&) = delete;
  LazyBytes& operator=(const LazyBytes&) = delete;
  ~LazyBytes();

  std::byte* data() const { return bytes_.data(); }
  /// Worth it where nearly every byte of a 2 MiB frame will be written.
  void prefer_huge_pages(bool prefer = true);
  /// They become zeros again, and take no memory.
  void give_back(std::uint64_t first, Bytes size);
  /// They take memory now, and do not change. Any thread may call this.
  void populate(std::uint64_t first, Bytes size);

private:
  ByteSpan bytes_;
};

/// The same, as elements that start as zeros.
template <class Element>
class LazyArray {
  // Fresh memory holds such objects without a constructor's being run.
  static_assert(std::is_trivially_copyable_v<Element>);

public:
  explicit LazyArray(Count size) : bytes_(Bytes{sizeof(Element)} * size) {}

  Element* data() const { return reinterpret_cast<Element*>(bytes_.data()); }

private:
  LazyBytes bytes_;
};

/// State for each page of an address space. All of it starts as zeros.
template <class State>
class PageStates {
public:
  explicit PageStates(Bytes space) : states_(divide_up(space, page_size) + 1) {}

  State& of(std::uint64_t address) const { return states_.data()[Bytes{address} / page_size]; }
  std::span<State> over(std::uint64_t address, Bytes size) const {
    const Count first = Bytes{address} / page_size;
    return {states_.data() + first, divide_up(Bytes{address} + size, page_size) - first};
  }

private:
  LazyArray<State> states_;
};

/// The cells of a memory. It remembers which pages are elided, and stores neither those nor zeros.
class SparseMemory {
public:
  /// A `dense` one takes huge pages of the host, for as long as it makes good use of them.
  SparseMemory(Bytes size, bool dense);
  ~SparseMemory();

  Bytes size() const { return size_; }
  std::byte* data() const { return cells_.data(); }

  /// Does the read or the write. Returns false if it refused the transaction.
  bool serve(const Transaction& transaction);
  /// Gives the host back what is discarded there. Its addresses must be the cells' own.
  void take_discards_of(Target& port);
  /// For writes that went through `data()`.
  void note_write(std::uint64_t address, Bytes size, Content content) {
    Page& page = pages_.of(address);
    if (size > 0_B && size <= page_size - Bytes{address} % page_size &&
        (content != Content::bytes || page.written)) [[likely]] {
      page.note(content);
    } else {
      note_write_by_pages(address, size, content);
    }
  }

private:
  struct Page {
    bool written : 1;
    bool elided : 1;
    bool dead : 1;          // since it was last written
    bool frame_written : 1; // of the first page of a 2 MiB frame

    void note(Content content) {
      elided = content == Content::elided;
      dead = false;
    }
  };

  void note_write_by_pages(std::uint64_t address, Bytes size, Content content);
  void clear(std::uint64_t address, Bytes size);
  void discard(std::uint64_t address, Bytes size);
  void count_first_write(std::uint64_t address);
  void populate_after(std::uint64_t frame);

  Bytes size_;
  LazyBytes cells_;
  PageStates<Page> pages_;
  bool dense_;
  bool huge_;
  Count pages_written_ = 0;
  Count frames_written_ = 0;
  std::unique_ptr<BackgroundJob> populating_; // after `cells_`, so that it ends first
};

} // namespace laegis
