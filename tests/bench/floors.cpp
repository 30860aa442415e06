#include "tests/bench/floors.h"

#include "models/abi/context.h"
#include "models/base/hash.h"
#include "models/base/octets.h"
#include "models/base/xts.h"
#include "models/tlm/sparse_memory.h"
#include "scenarios/workloads/bfs_graph.h"

#include <cryptopp/aes.h>
#include <cryptopp/xts.h>

namespace laegis::bench {
namespace {

constexpr Bytes line = 64_B;
constexpr Key any_key{std::byte{1}};
constexpr Count floats_per_page = page_size.value / sizeof(float);
using FloatPage = std::array<float, floats_per_page>;

/// The input that a workload gets from `Runtime::random` under the default seed.
RandomStream input(const std::string& name) { return Context{Config{}}.random("input " + name); }

/// An array with a home in XTS-enciphered DRAM and one in HBM.
class PagedArray {
public:
  explicit PagedArray(Count size)
      : pages_(divide_up(size, floats_per_page)), dram_(page_size * pages_),
        hbm_(page_size * pages_) {
    dram_.prefer_huge_pages();
    hbm_.prefer_huge_pages();
  }

  float* on_gpu() const { return reinterpret_cast<float*>(hbm_.data()); }

  template <class Generator>
  void fill(Generator element) {
    FloatPage values;
    for (Count page = 0; page < pages_; ++page) {
      for (Count i = 0; i < values.size(); ++i) {
        values[i] = element(page * values.size() + i);
      }
      xts_.encrypt(page_size.value * page, std::as_bytes(std::span{values}), page_of(dram_, page));
    }
  }

  void read(Count page, ByteSpan into) {
    xts_.decrypt(page_size.value * page, page_of(dram_, page), into);
  }

  void to_gpu() {
    PageBuffer plaintext;
    for (Count page = 0; page < pages_; ++page) {
      read(page, plaintext);
      std::ranges::copy(cross_link(page, plaintext), page_of(hbm_, page).begin());
    }
  }

  void to_cpu() {
    for (Count page = 0; page < pages_; ++page) {
      xts_.encrypt(page_size.value * page, cross_link(page, page_of(hbm_, page)),
                   page_of(dram_, page));
    }
  }

private:
  static ByteSpan page_of(const LazyBytes& memory, Count page) {
    return {memory.data() + page_size.value * page, page_size.value};
  }

  /// Seals into a bounce buffer, and opens into scratch memory.
  ByteView cross_link(Count page, ByteView plaintext) {
    const ByteSpan ciphertext = page_of(bounce_, page % pages_per_block);
    const Nonce nonce = counter_nonce({}, 0, ++messages_);
    const Tag tag = gcm_.encrypt(nonce, {}, plaintext, ciphertext);
    if (gcm_.decrypt(nonce, {}, ciphertext, scratch_) != tag) {
      std::abort();
    }
    return scratch_;
  }

  Count pages_;
  LazyBytes dram_;
  LazyBytes hbm_;
  LazyBytes bounce_{block_size};
  PageBuffer scratch_{};
  Xts xts_{any_key, line};
  Gcm gcm_{any_key};
  Count messages_ = 0;
};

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

std::string triad_floor(Bytes footprint) {
  const Count n = footprint.value / (3 * sizeof(float));
  const RandomStream b_values = input("b");
  const RandomStream c_values = input("c");
  PagedArray a{n};
  PagedArray b{n};
  PagedArray c{n};
  a.fill([](Count) { return 1.0F; });
  b.fill([&](Count i) { return b_values.real(i); });
  c.fill([&](Count i) { return c_values.real(i); });
  for (PagedArray* array : {&a, &b, &c}) {
    array->to_gpu();
  }
  std::transform(b.on_gpu(), b.on_gpu() + n, c.on_gpu(), a.on_gpu(),
                 [](float x, float y) { return x + 3 * y; });
  a.to_cpu();

  Sha256 hash;
  FloatPage found;
  FloatPage wanted;
  for (Count first = 0; first < n; first += floats_per_page) {
    const Count count = std::min(floats_per_page, n - first);
    a.read(first / floats_per_page, std::as_writable_bytes(std::span{found}));
    for (Count i = 0; i < count; ++i) {
      wanted[i] = b_values.real(first + i) + 3 * c_values.real(first + i);
    }
    if (std::memcmp(found.data(), wanted.data(), count * sizeof(float)) != 0) {
      std::abort();
    }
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
