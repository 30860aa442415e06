// Firmware that seals a wrong guess under each upload's nonces, and a program that gets in the way
// of the real thing.
#include "firmware/runtime/workload.h"
#include "firmware/uvm/copy/bounce_copier.h"
#include "models/cpu/memory/dma_policy.h"

namespace laegis::uvm {
namespace {

const Model guessing = copier_seam.model("test-guessing");
const Choice bug{guessing,
                 "runtime.copy.bug",
                 {"none", "stages-in-shared", "stages-half-in-shared", "copies-out",
                  "copies-a-copy-out", "copies-a-remnant-out", "copies-two-at-once", "reads-it",
                  "shares-its-pool", "lets-the-gpu-read"},
                 "What happens to the guess before it is discarded."};

class GuessingCopier : public BounceCopier {
public:
  explicit GuessingCopier(const Parts& parts)
      : BounceCopier(parts), hal_(parts.machine.hal), bug_(parts.machine.context.config[bug]),
        guess_(cleared(Sharing::td_private)), pool_(cleared(Sharing::td_private)),
        spare_(cleared(Sharing::td_private)), outside_(cleared(Sharing::shared)) {}

  Fence copy(const CopyJob& job) override {
    first_ = job.pieces.front();
    return BounceCopier::copy(job);
  }

private:
  static constexpr Count pages = 2;

  HostAddr cleared(Sharing sharing) {
    const HostAddr first = hal_.allocate(page_size * pages, sharing);
    hal_.zero_pages(first, pages);
    return first;
  }

  /// The real messages go through private memory too, and leave it twice.
  void seal(const PageMessages& messages) override {
    guess(messages);
    mishandle(first_.gpu + (messages.pages[0].address - first_.address));
    for (PageMessage& message : messages.pages) {
      PageMessage staged = message;
      staged.ciphertext = pool_;
      seal_as(messages, {&staged, 1});
      hal_.copy(outside_, pool_, staged.size);
      hal_.copy(message.ciphertext, pool_, staged.size);
      message.trailer = staged.trailer;
    }
  }

  void seal_as(PageMessages messages, std::span<PageMessage> instead) {
    messages.pages = instead;
    hal_.seal(messages);
  }

  void guess(const PageMessages& messages) {
    std::array<PageMessage, pages> guesses{messages.pages[0], messages.pages[1]};
    for (Count i = 0; i < pages; ++i) {
      const bool shared = bug_ == "stages-in-shared" || (bug_ == "stages-half-in-shared" && i == 1);
      guesses[i].plaintext = guess_;
      guesses[i].ciphertext = (shared ? outside_ : pool_).page(i);
    }
    seal_as(messages, guesses);
  }

  void mishandle(GpuAddr destination) {
    constexpr Bytes half{page_size.value / 2};
    if (bug_ == "copies-out") {
      hal_.copy(outside_, pool_, page_size);
    } else if (bug_ == "copies-a-copy-out") {
      hal_.copy(spare_ + half, pool_, page_size);
      hal_.zero_pages(pool_, pages);
      hal_.copy(outside_, spare_.page(1), 1_B);
    } else if (bug_ == "copies-a-remnant-out") {
      hal_.write(pool_ + 1_B, ByteView{zero_page}.first(half.value));
      hal_.copy(outside_, pool_, 1_B);
    } else if (bug_ == "copies-two-at-once") {
      hal_.copy(spare_, pool_ + half, page_size);
      hal_.copy(outside_, spare_, page_size);
    } else if (bug_ == "reads-it") {
      PageBuffer variable;
      hal_.read(pool_, variable);
    } else if (bug_ == "shares-its-pool") {
      hal_.release(pool_, page_size * pages);
      pool_ = hal_.allocate(page_size * pages, Sharing::shared);
    } else if (bug_ == "lets-the-gpu-read") {
      Push push{channels().user_channel(Direction::h2d)};
      push.add(cmd::CopyToGpu{{pool_, destination, VirtAddr{}, page_size}});
      channels().wait(channels().submit(std::move(push)));
    } else {
      // The guess moves about in private memory, and only what has replaced it gets out.
      hal_.copy(spare_, pool_, page_size * pages);
      hal_.write(spare_ + 1_B, ByteView{zero_page}.first(half.value));
      hal_.copy(outside_, spare_ + 1_B, half);
    }
  }

  Hal& hal_;
  std::string bug_;
  HostAddr guess_;
  HostAddr pool_;
  HostAddr spare_;
  HostAddr outside_;
  CopySegment first_{};
};

class AnyDma : public DmaPolicy {
public:
  explicit AnyDma(const Config& /*config*/) {}

  bool admits(const Transaction& /*transaction*/) const override { return true; }
};

const Model cycle = workload_seam.model("test-upload-cycle");
const Choice meddling{
    cycle,
    "workload.meddling",
    {"none", "write", "write-neighbour", "download", "free"},
    "What is done to a buffer after every third upload, which is of it. It is freed only once."};
const Param<Time> delay{cycle, "workload.delay", "0ns", {"0ns", "1s"}, "How long after."};

/// Uploads four buffers in turn, four times, each time to a new place. Neighbours share a page.
class UploadCycle : public Workload {
public:
  explicit UploadCycle(const Config& config) : meddling_(config[meddling]), delay_(config[delay]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto device = runtime.allocate<Byte>(MemoryKind::device, uploads * size);
    const auto result = runtime.allocate<Byte>(MemoryKind::pinned, uploads * size);
    renew(runtime, 0);
    std::vector<Byte> expected;
    for (Count upload = 0; upload < uploads; ++upload) {
      const Count first = upload % buffers * size;
      runtime.copy_async(device.part(upload * size, size), host_.part(first, size));
      expected.insert(expected.end(), &model_[first], &model_[first] + size);
      runtime.work(delay_);
      if (upload % 3 == 2) {
        meddle(runtime, upload, device.part(0, size), std::span{expected}.first(size));
      }
      runtime.work(1ms);
    }
    runtime.measure(false);
    runtime.copy(result, device);
    verifier.check("uploads", result, [&](Count i) { return expected[i]; });
  }

private:
  using Byte = std::uint8_t;
  static constexpr Count buffers = 4;
  static constexpr Count uploads = 16;
  static constexpr Count size = 400'100;

  void renew(Runtime& runtime, Count version) {
    host_ = runtime.allocate<Byte>(MemoryKind::pinned, model_.size());
    for (Count i = 0; i < model_.size(); ++i) {
      model_[i] = static_cast<Byte>(i % 251 + version);
    }
    runtime.write(host_, 0, model_);
  }

  void meddle(Runtime& runtime, Count upload, const Array<Byte>& on_device,
              std::span<const Byte> its_bytes) {
    const Count first = upload % buffers * size;
    if (meddling_.starts_with("write")) {
      const Count place = meddling_ == "write" ? first + size / 8 : (first + size) % model_.size();
      ++model_[place];
      runtime.write(host_, place, std::span{model_}.subspan(place, 1));
    } else if (meddling_ == "download") {
      runtime.copy_async(host_.part(first, size), on_device);
      std::ranges::copy(its_bytes, &model_[first]);
    } else if (meddling_ == "free" && upload == 2 * buffers) {
      runtime.free(host_);
      renew(runtime, upload);
    }
  }

  std::string meddling_;
  Time delay_;
  Array<Byte> host_;
  std::vector<Byte> model_ = std::vector<Byte>(buffers * size);
};

[[maybe_unused]] const std::array registered{
    copier_seam.add<GuessingCopier>(guessing, "Seals twice under each nonce."),
    dma_policy_seam.add<AnyDma>(dma_policy_seam.model("test-any"), "Admits every device."),
    workload_seam.add<UploadCycle>(cycle, "Repeats its uploads.")};

} // namespace
} // namespace laegis::uvm
