#include "tests/bench/floors.h"

#include "models/base/crypto/hash.h"
#include "models/base/crypto/octets.h"
#include "models/base/crypto/xts.h"
#include "models/sim/context.h"
#include "models/tlm/sparse_memory.h"
#include "scenarios/workloads/kernels/graph/bfs_graph.h"

#include <cryptopp/aes.h>
#include <cryptopp/xts.h>

namespace laegis::bench {
namespace {

constexpr Bytes line = 64_B;
constexpr Key any_key{std::byte{1}};
constexpr Count floats_per_page = page_size.value / sizeof(float);
using FloatPage = std::array<float, floats_per_page>;

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

/// The input that a workload gets from `Runtime::random` under the default seed.
RandomStream input(const std::string& name) { return Context{Config{}}.random("input " + name); }

ByteSpan page_of(const LazyBytes& memory, Count page) {
  return {memory.data() + page_size.value * page, page_size.value};
}

/// What takes pages in and out of the memories: through a buffer as a socket does, or in place.
class Mover {
public:
  explicit Mover(bool copies) : copies_(copies) {}

  ByteView read(ByteView memory) {
    return copies_ ? ByteView{in_.begin(), std::ranges::copy(memory, in_.begin()).out} : memory;
  }
  /// `make` fills the span that it is given.
  template <class Make>
  void write(ByteSpan memory, Make make) {
    make(copies_ ? ByteSpan{out_} : memory);
    if (copies_) {
      std::ranges::copy(out_, memory.begin());
    }
  }

private:
  bool copies_;
  PageBuffer in_{};
  PageBuffer out_{};
};

/// Seals into a bounce buffer, and opens into scratch memory.
class Link {
public:
  explicit Link(Mover& mover) : mover_(mover) {}

  ByteView carry(ByteView plaintext) {
    const ByteSpan bounce = page_of(bounce_, messages_ % pages_per_block);
    const Nonce nonce = counter_nonce({}, 0, ++messages_);
    Tag tag;
    mover_.write(bounce, [&](ByteSpan out) { tag = gcm_.encrypt(nonce, {}, plaintext, out); });
    require(gcm_.decrypt(nonce, {}, mover_.read(bounce), scratch_) == tag);
    return scratch_;
  }

  /// The driver opens only the entries that it does not flush.
  void carry_faults(Count sealed, Count opened) {
    for (Count number = 0; number < sealed; ++number) {
      FaultSlot slot{.entry = {number}, .valid = 1};
      const ByteSpan entry = writable_bytes_of(slot.entry);
      const Nonce nonce = counter_nonce({}, 1, number);
      const Tag tag = gcm_.encrypt(nonce, bytes_of(slot.valid), entry, entry);
      require(number >= opened ||
              gcm_.decrypt(nonce, bytes_of(slot.valid), entry, scratch_) == tag);
    }
  }

private:
  Mover& mover_;
  LazyBytes bounce_{block_size};
  PageBuffer scratch_{};
  Gcm gcm_{any_key};
  Count messages_ = 0;
};

/// An array with a home in XTS-enciphered DRAM and one in HBM.
class PagedArray {
public:
  PagedArray(Count size, Mover& mover)
      : mover_(mover), pages_(divide_up(size, floats_per_page)), dram_(page_size * pages_),
        hbm_(page_size * pages_) {
    dram_.prefer_huge_pages();
    hbm_.prefer_huge_pages();
  }

  Count pages() const { return pages_; }
  ByteSpan on_gpu(Count page) const { return page_of(hbm_, page); }

  template <class Generator>
  void fill(Generator element) {
    FloatPage values;
    for (Count page = 0; page < pages_; ++page) {
      for (Count i = 0; i < values.size(); ++i) {
        values[i] = element(page * values.size() + i);
      }
      write(page, std::as_bytes(std::span{values}));
    }
  }

  void read(Count page, ByteSpan into) {
    xts_.decrypt(page_size.value * page, mover_.read(page_of(dram_, page)), into);
  }

  void to_gpu(Link& link) {
    PageBuffer plaintext;
    for (Count page = 0; page < pages_; ++page) {
      read(page, plaintext);
      std::ranges::copy(link.carry(plaintext), on_gpu(page).begin());
    }
  }

  void to_cpu(Link& link) {
    for (Count page = 0; page < pages_; ++page) {
      write(page, link.carry(mover_.read(on_gpu(page))));
    }
  }

private:
  void write(Count page, ByteView from) {
    mover_.write(page_of(dram_, page),
                 [&](ByteSpan out) { xts_.encrypt(page_size.value * page, from, out); });
  }

  Mover& mover_;
  Count pages_;
  LazyBytes dram_;
  LazyBytes hbm_;
  Xts xts_{any_key, line};
};

void run_kernel(const PagedArray& a, const PagedArray& b, const PagedArray& c, bool copies) {
  Mover first{copies};
  Mover second{copies};
  for (Count page = 0; page < a.pages(); ++page) {
    const auto* x = reinterpret_cast<const float*>(first.read(b.on_gpu(page)).data());
    const auto* y = reinterpret_cast<const float*>(second.read(c.on_gpu(page)).data());
    first.write(a.on_gpu(page), [&](ByteSpan out) {
      std::transform(x, x + floats_per_page, y, reinterpret_cast<float*>(out.data()),
                     [](float left, float right) { return left + 3 * right; });
    });
  }
}

/// Each page is the last one's ciphertext, so the hash depends on every call.
template <class Encrypt, class Decrypt>
std::string chain(Bytes size, Encrypt encrypt, Decrypt decrypt) {
  PageBuffer page{};
  for (HostAddr address; address < HostAddr{} + size; address += page_size) {
    encrypt(address, page);
    decrypt(address + page_size, page);
  }
  Sha256 hash;
  hash.update(page);
  return hash.hex_digest();
}

} // namespace

std::string triad_floor(Bytes footprint, const Extras& extras) {
  const Count n = footprint.value / (3 * sizeof(float));
  const RandomStream b_values = input("b");
  const RandomStream c_values = input("c");
  Mover mover{extras.copies};
  Link link{mover};
  PagedArray a{n, mover};
  PagedArray b{n, mover};
  PagedArray c{n, mover};
  a.fill([](Count) { return 1.0F; });
  b.fill([&](Count i) { return b_values.real(i); });
  c.fill([&](Count i) { return c_values.real(i); });
  for (PagedArray* array : {&a, &b, &c}) {
    array->to_gpu(link);
  }
  link.carry_faults(extras.faults_sealed, extras.faults_opened);
  run_kernel(a, b, c, extras.copies);
  a.to_cpu(link);

  Sha256 hash;
  FloatPage found;
  FloatPage wanted;
  for (Count first = 0; first < n; first += floats_per_page) {
    const Count count = std::min(floats_per_page, n - first);
    a.read(first / floats_per_page, std::as_writable_bytes(std::span{found}));
    for (Count i = 0; i < count; ++i) {
      wanted[i] = b_values.real(first + i) + 3 * c_values.real(first + i);
    }
    require(std::memcmp(found.data(), wanted.data(), count * sizeof(float)) == 0);
    hash.update(std::as_bytes(std::span{found}.first(count)));
  }
  return hash.hex_digest();
}

std::string bfs_reference(Bytes footprint) {
  using namespace workloads::bfs_graph;
  const std::vector cost =
      reference(RandomGraph{footprint.value / bytes_per_node, input("degrees"), input("targets")});
  Sha256 hash;
  hash.update(std::as_bytes(std::span{cost}));
  return hash.hex_digest();
}

std::string xts_by_pages(Bytes size) {
  const Xts xts{any_key, line};
  return chain(
      size, [&](HostAddr address, ByteSpan page) { xts.encrypt(address.value, page, page); },
      [&](HostAddr address, ByteSpan page) { xts.decrypt(address.value, page, page); });
}

std::string xts_by_lines(Bytes size) {
  using Mode = CryptoPP::XTS_Mode<CryptoPP::AES>;
  const auto line_by_line = [](CryptoPP::SymmetricCipher& mode) {
    mode.SetKeyWithIV(octets(any_key), any_key.size(), octets(zero_page), CryptoPP::AES::BLOCKSIZE);
    return [&mode](HostAddr address, ByteSpan page) {
      for (std::size_t offset = 0; offset < page.size(); offset += line.value) {
        const std::array<std::uint64_t, 2> tweak{address.value + offset, 0};
        unsigned char* bytes = writable_octets(page.subspan(offset));
        mode.Resynchronize(octets(bytes_of(tweak)), sizeof tweak);
        mode.ProcessData(bytes, bytes, line.value);
      }
    };
  };
  Mode::Encryption encryption;
  Mode::Decryption decryption;
  return chain(size, line_by_line(encryption), line_by_line(decryption));
}

} // namespace laegis::bench
