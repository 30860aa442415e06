#include "firmware/uvm/core/prefetcher.h"

namespace laegis::uvm {
namespace {

const Model tree = prefetcher_seam.model("tree");
const Param<Count> threshold{tree,
                             "driver.prefetcher.threshold",
                             "51",
                             {"1", "100"},
                             "A subtree migrates whole when more than this percentage of it is "
                             "resident or faulting."};

class TreePrefetcher : public Prefetcher {
public:
  explicit TreePrefetcher(const Config& config) : threshold_(config[threshold]) {}

  PageMask choose(Count block_pages, const PageMask& resident,
                  const PageMask& faulted) const override {
    const auto subtree = [&](Count page, Count size) {
      const Count first = page / size * size;
      return PageRun{first, std::min(size, block_pages - first)};
    };

    // Each fault stands for its whole big page, so smaller subtrees add nothing.
    std::vector<Count> leaves;
    PageMask chosen;
    for (Count page = faulted.first_run().first; page < block_pages;
         page = faulted.first_run(subtree(page, pages_per_big_page).end()).first) {
      leaves.push_back(page);
      chosen |= PageMask{subtree(page, pages_per_big_page)};
    }
    const PageMask marked = resident | chosen;
    for (const Count page : leaves) {
      for (Count size = pages_per_block; size > pages_per_big_page; size /= 2) {
        if (const PageRun run = subtree(page, size);
            100 * marked.count_in(run) > threshold_ * run.count) {
          chosen |= PageMask{run};
          break;
        }
      }
    }
    return chosen - resident;
  }

private:
  Count threshold_;
};

const Registered tree_prefetcher_registered = prefetcher_seam.add<TreePrefetcher>(
    tree, "The density tree of NVIDIA's driver, over each 2 MiB block.");

} // namespace
} // namespace laegis::uvm
