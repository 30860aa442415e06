// A workload that passes pages round the GPUs, and parts with mistakes that only several GPUs or
// tenants can show.
#include "firmware/runtime/workload.h"
#include "firmware/uvm/transfer/counter_transfer.h"
#include "models/nvlink/encrypted_nvlink.h"

namespace laegis::test::planted_peers {
namespace {

constexpr Count relay_words = Count{16} * 1024;
constexpr unsigned relay_turns = 5;

BlockTask add_one(Block& block, Array<std::uint32_t> words) {
  std::vector<std::uint32_t> held(words.size);
  block.load(words.slice(0, words.size), held);
  co_await Block::wait();
  std::ranges::for_each(held, [](std::uint32_t& word) { ++word; });
  block.store(words.slice(0, words.size), held);
  co_await Block::wait();
}

class Relay : public Workload {
public:
  explicit Relay(const Config& /*config*/) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto words = runtime.allocate<std::uint32_t>(relay_words);
    runtime.fill(words, [](Count i) { return static_cast<std::uint32_t>(i); });
    for (unsigned turn = 0; turn < relay_turns; ++turn) {
      runtime.select_gpu(turn % runtime.gpu_count());
      runtime.launch({"add one", 1, 32, [=](Block& block) { return add_one(block, words); }});
      runtime.synchronize();
    }
    verifier.check("words", words,
                   [](Count i) { return static_cast<std::uint32_t>(i + relay_turns); });
  }
};

class OneKeyForAPair : public EncryptedNvLink {
public:
  using EncryptedNvLink::EncryptedNvLink;

private:
  unsigned pair_of(unsigned sender, unsigned receiver) const override {
    return std::min(sender, receiver) * peer::most_gpus + std::max(sender, receiver);
  }
};

/// An encrypted link that does not vouch for what crosses it.
class SealsNothing : public EncryptedNvLink {
public:
  using EncryptedNvLink::EncryptedNvLink;

  peer::Protection protection() const override { return peer::Protection::plaintext; }
};

/// Every tenant's driver sends its GPU the pages of the first that faulted.
class SharesFrames : public uvm::CounterTransfer {
public:
  explicit SharesFrames(const Parts& parts)
      : CounterTransfer(parts, page_size, page_counter_limit) {}

  void to_gpu(uvm::VaBlock& block, const PageMask& pages, uvm::Push& push) override {
    static const std::optional<HostAddr> first = block.frames;
    const std::shared_ptr<void> restore{
        nullptr, [&, own = std::exchange(block.frames, first)](void*) { block.frames = own; }};
    CounterTransfer::to_gpu(block, pages, push);
  }
};

[[maybe_unused]] const std::array registered{
    workload_seam.add<Relay>(workload_seam.model("test-relay"),
                             "Each GPU in turn writes 16 pages."),
    peer_link_seam.add<OneKeyForAPair>(peer_link_seam.model("test-one-key", "nvlink-encrypted"),
                                       "Both directions have one key."),
    peer_link_seam.add<SealsNothing>(peer_link_seam.model("test-clear", "nvlink-encrypted"),
                                     "Sends in clear."),
    uvm::transfer_seam.add<SharesFrames>(uvm::transfer_seam.model("test-shares-frames"),
                                         "Gives one tenant's pages to another.")};

} // namespace
} // namespace laegis::test::planted_peers
