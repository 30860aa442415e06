#include "firmware/runtime/workload.h"
#include "models/base/crypto/octets.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "tests/platform/runs.h"

#include <openssl/evp.h>

namespace laegis::test {
namespace {

using Page = std::vector<std::byte>;

Page known_page() {
  Page page(page_size.value);
  for (std::size_t i = 0; i < page.size(); ++i) {
    page[i] = static_cast<std::byte>(scramble(i));
  }
  return page;
}

VirtAddr page_address;

BlockTask touch(Block& block, Array<std::byte> array) {
  std::array<std::byte, 1> first;
  block.load(array.slice(0, 1), first);
  co_await Block::wait();
}

/// Writes one page on the CPU, and reads it on the GPU.
class OnePage : public Workload {
public:
  explicit OnePage(const Config& /*config*/) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    const auto array = runtime.allocate<std::byte>(page_size.value);
    page_address = array.base;
    runtime.write(array, 0, known_page());
    runtime.launch({"touch", 1, 1, [=](Block& block) { return touch(block, array); }});
  }
};

const Registered real_bytes_test_registered =
    workload_seam.add<OnePage>(workload_seam.model("test-one-page"), "For the tests.");

/// Writes one page on the CPU, and copies it to device memory.
class OneCopy : public Workload {
public:
  explicit OneCopy(const Config& /*config*/) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    const auto array = runtime.allocate<std::byte>(MemoryKind::pinned, page_size.value);
    page_address = array.base;
    runtime.write(array, 0, known_page());
    runtime.copy(runtime.allocate<std::byte>(MemoryKind::device, page_size.value), array);
  }
};

const Registered one_copy =
    workload_seam.add<OneCopy>(workload_seam.model("test-one-copy"), "For the tests.");

/// Copies what the GPU fetches over the link, and notes where the application's page lies.
struct Tap : sc_core::sc_module {
  explicit Tap(const sc_core::sc_module_name& name)
      : sc_module(name), in("in", [this](const Transaction& transaction, Time at) {
          if (transaction.is_write() && transaction.attributes.secret) {
            home = HostAddr{transaction.address()};
          }
          const Time done = out.forward(transaction, at);
          fetched[transaction.attributes.cargo].assign(transaction.data().begin(),
                                                       transaction.data().end());
          return done;
        }) {}

  Target in;
  Initiator out{"out"};
  HostAddr home;
  std::map<DmaKind, Page> fetched;
};

Page look_into(Memory& memory, std::uint64_t address) {
  Page page(page_size.value);
  Payload payload;
  payload.set_read();
  payload.set_address(address);
  payload.set_data_ptr(writable_octets(page));
  payload.set_data_length(static_cast<unsigned>(page.size()));
  REQUIRE(memory.port().get_base_interface().transport_dbg(payload) == page.size());
  return page;
}

using CipherContext = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

Page openssl_xts(const Key& key, HostAddr address, Page page) {
  constexpr int line = 64;
  for (std::size_t offset = 0; offset < page.size(); offset += line) {
    const std::array<std::uint64_t, 2> tweak{address.value + offset, 0};
    const CipherContext context{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
    unsigned char* bytes = writable_octets(page) + offset;
    int size = 0;
    EVP_EncryptInit(context.get(), EVP_aes_128_xts(), octets(key), octets(bytes_of(tweak)));
    EVP_EncryptUpdate(context.get(), bytes, &size, bytes, line);
  }
  return page;
}

std::pair<Page, Tag> openssl_gcm(const Key& key, const Nonce& nonce, ByteView aad, Page page) {
  const CipherContext context{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Tag tag{};
  int size = 0;
  EVP_EncryptInit(context.get(), EVP_aes_256_gcm(), octets(key), octets(nonce));
  EVP_EncryptUpdate(context.get(), nullptr, &size, octets(aad), static_cast<int>(aad.size()));
  EVP_EncryptUpdate(context.get(), writable_octets(page), &size, octets(page),
                    static_cast<int>(page.size()));
  EVP_EncryptFinal(context.get(), nullptr, &size);
  EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, sizeof tag, tag.data());
  return {page, tag};
}

/// The page's three forms after a run.
struct Journey {
  explicit Journey(const std::string& scheme, const std::string& workload = "test-one-page",
                   const Sets& more = {})
      : context(Scenario{"", Sets{"workload.model=" + workload, "scheme=" + scheme} + more}
                    .resolve()
                    .config),
        system(context, Interposer{tap.in, tap.out}) {
    GpuAddr frame;
    context.probes.command.listen([&](const CommandEvent& event) {
      std::visit(
          [&]<class Command>(const Command& command) {
            if constexpr (std::derived_from<Command, cmd::Copy>) {
              frame = command.gpu;
            }
          },
          event.command);
    });
    REQUIRE(
        !simulate(context, system, *workload_seam.make(context.config, context.config)).failure);
    in_dram = look_into(system.host_memory(), tap.home.value);
    in_hbm = look_into(system.hbm(), frame.value);
  }

  Context context;
  Tap tap{"tap"};
  System system;
  Page in_dram;
  Page in_hbm;
};

void check_under_iv_bank(const std::string& workload) {
  Journey journey{"laegis-ifn", workload};
  CHECK(journey.in_dram ==
        openssl_xts(journey.context.secret("tme-mk 1"), journey.tap.home, known_page()));
  CHECK(journey.in_hbm == known_page());

  const Key secret = journey.context.session_secret();
  const IvEntry entry =
      IvEntry::first(derive_key(secret, {Purpose::bank_seed, Direction::h2d}).key, BlockId{0}, 0);
  const auto [ciphertext, tag] =
      openssl_gcm(derive_key(secret, {Purpose::bank_page, Direction::h2d}).key, entry.nonce(0),
                  bytes_of(page_address), known_page());
  CHECK(journey.tap.fetched[DmaKind::page] == ciphertext);
  const Page& trailer = journey.tap.fetched[DmaKind::trailer];
  CHECK(to_hex(ByteView{trailer}.first(13)) == to_hex(ByteView{tag}.first(13)));
  CHECK(to_hex(ByteView{trailer}.last(2)) == "0000");
}

void check_under_counter(const std::string& workload, std::uint8_t channel) {
  Journey journey{"baseline", workload};
  CHECK(journey.in_dram ==
        openssl_xts(journey.context.secret("tme-mk 1"), journey.tap.home, known_page()));
  CHECK(journey.in_hbm == known_page());

  KeyMaterial keys =
      derive_key(journey.context.session_secret(), {Purpose::page, Direction::h2d, channel});
  keys.mask[0] ^= std::byte{1}; // the first message
  keys.mask[4] ^= std::byte{channel};
  const auto [ciphertext, tag] = openssl_gcm(keys.key, keys.mask, {}, known_page());
  CHECK(journey.tap.fetched[DmaKind::page] == ciphertext);
  CHECK(to_hex(journey.tap.fetched[DmaKind::trailer]) == to_hex(tag));
}

TEST_CASE("under LAEGIS a page is XTS in DRAM and GCM on the link and plaintext in HBM") {
  check_under_iv_bank("test-one-page");
}
TEST_CASE("under LAEGIS a copy is XTS in DRAM and GCM on the link and plaintext in HBM") {
  check_under_iv_bank("test-one-copy");
}
TEST_CASE("under baseline a page is XTS in DRAM and GCM on the link and plaintext in HBM") {
  check_under_counter("test-one-page", 0);
}
TEST_CASE("under baseline a copy is XTS in DRAM and GCM on the link and plaintext in HBM") {
  check_under_counter("test-one-copy", 3); // after two channels for paging and one for launches
}

void check_in_one_domain(Journey& journey, std::uint64_t tweak) {
  const Page ciphertext =
      openssl_xts(journey.context.secret("tme-mk 1"), HostAddr{tweak}, known_page());
  CHECK(journey.in_dram == ciphertext);
  CHECK(journey.tap.fetched[DmaKind::page] == ciphertext);
  CHECK(journey.in_hbm == ciphertext);
}

TEST_CASE("under lite a page is the same XTS everywhere with its virtual address as the tweak") {
  Journey journey{"lite"};
  check_in_one_domain(journey, page_address.value);
}
TEST_CASE("under lite a stock TME-MK will do if the tweak is the host frame's address") {
  Journey journey{"lite",
                  "test-one-page",
                  {"driver.transfer.tweak=physical", "cpu.memory_encryption.model=tme-mk"}};
  check_in_one_domain(journey, journey.tap.home.value);
}

TEST_CASE("under plain a page is plaintext everywhere") {
  Journey journey{"plain"};
  CHECK(journey.in_dram == known_page());
  CHECK(journey.tap.fetched[DmaKind::page] == known_page());
  CHECK(journey.in_hbm == known_page());
}

} // namespace
} // namespace laegis::test
