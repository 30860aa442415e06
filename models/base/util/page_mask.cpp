#include "models/base/util/page_mask.h"

namespace laegis {

PageMask::PageMask(PageRun run) {
  for (Count page = run.first; page < run.end();) {
    const Count bits = std::min(64 - page % 64, run.end() - page);
    words_[page / 64] |= (~Word{0} >> (64 - bits)) << (page % 64);
    page += bits;
  }
}

Count PageMask::count() const {
  Count total = 0;
  for (const Word word : words_) {
    total += word == 0 ? 0 : static_cast<Count>(std::popcount(word));
  }
  return total;
}

Count PageMask::find(Count from, bool value) const {
  for (Count page = from; page < pages_per_block; page += 64 - page % 64) {
    const Word matches = (value ? words_[page / 64] : ~words_[page / 64]) >> (page % 64);
    if (matches != 0) {
      return page + static_cast<Count>(std::countr_zero(matches));
    }
  }
  return pages_per_block;
}

PageRun PageMask::first_run(Count from) const {
  const Count first = find(from, true);
  return {first, find(first, false) - first};
}

PageMask PageMask::widened_to(Bytes unit) const {
  const Count pages = unit / page_size;
  PageMask whole = *this;
  for (Count page = pages > 1 ? find(0, true) : pages_per_block; page < pages_per_block;
       page = find(page + pages, true)) {
    page -= page % pages;
    whole |= PageMask{{page, pages}};
  }
  return whole;
}

std::vector<PageRun> PageMask::runs() const {
  std::vector<PageRun> all;
  for (PageRun run = first_run(); run.count > 0; run = first_run(run.end())) {
    all.push_back(run);
  }
  return all;
}

} // namespace laegis
