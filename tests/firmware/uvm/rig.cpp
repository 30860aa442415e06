#include "tests/firmware/uvm/rig.h"

#include <numeric>

namespace laegis::test {
namespace {

Settings before(Settings more, const Setting& setting) {
  more.insert(more.begin(), setting);
  return more;
}

std::vector<VirtAddr> addresses_of(const Pages& pages) {
  std::vector<VirtAddr> addresses;
  addresses.reserve(pages.size);
  for (Count page = 0; page < pages.size; ++page) {
    addresses.push_back(pages.at(page));
  }
  return addresses;
}

Page page_of(Count version) {
  Page page{};
  page.front() = page.back() = version;
  return page;
}

} // namespace

Settings with_iv_bank(Settings more) {
  return before(std::move(more), {"driver.transfer.model", "iv-bank"});
}

Settings with_helpers(Settings more) {
  return with_iv_bank(
      before(std::move(more), {"driver.preencrypt.model", "fault-buffer-sequential"}));
}

Rig::Rig(Settings settings, Hardware hardware)
    : context(Config{before(std::move(settings), {"driver.prefetcher.model", "none"})}),
      gpu(threads, memory, context, hardware), hal(threads, memory, gpu, context),
      driver(driver_seam.make(context.config, {hal, context})), runtime({hal, context}, *driver) {
  context.probes.batch.listen([this](const BatchRecord& batch) { batches.push_back(batch); });
  context.probes.sealed.listen([this](const CipherEvent& event) {
    if (!nonces_.emplace(event.key.material.key, event.envelope.nonce).second) {
      throw RunError({Status::audit_failure, std::string{event.engine}, "a nonce is used twice"});
    }
  });
}

Pages Rig::allocate_written(Count pages) {
  const Pages allocation = allocate(pages);
  host_write(allocation);
  return allocation;
}

void Rig::free(const Pages& pages) {
  runtime.free(pages);
  versions_.erase(versions_.lower_bound(pages.base), versions_.lower_bound(pages.at(pages.size)));
}

void Rig::host_write(const Pages& pages) {
  for (Count page = 0; page < pages.size; ++page) {
    const Page contents = fresh_contents(pages.at(page));
    runtime.write(pages, page, {&contents, 1});
  }
}

void Rig::gpu_write(const Pages& pages) {
  gpu.access(addresses_of(pages), AccessType::write, [this](VirtAddr page, GpuAddr frame) {
    gpu.hbm.write(frame, bytes_of(fresh_contents(page)));
  });
}

bool Rig::host_sees(const Pages& pages) {
  bool current = true;
  for (Count page = 0; page < pages.size; ++page) {
    Page contents;
    runtime.read(pages, page, {&contents, 1});
    current = is_current(pages.at(page), contents) && current;
  }
  return current;
}

bool Rig::gpu_sees(const Pages& pages) {
  bool current = true;
  gpu.access(addresses_of(pages), AccessType::read, [&](VirtAddr page, GpuAddr frame) {
    current = is_current(page, gpu.hbm.get<Page>(frame)) && current;
  });
  return current;
}

void Rig::raise(const Pages& pages, AccessType access) {
  for (const VirtAddr page : addresses_of(pages)) {
    gpu.raise(page, access);
  }
}

void Rig::fault(const Pages& pages, AccessType access) {
  raise(pages, access);
  settle();
}

void Rig::run_until(const std::function<bool()>& condition) {
  while (!condition()) {
    threads.sleep(1us);
  }
}

Count Rig::stat(const std::string& name) {
  Stats stats = context.stats;
  stats.end_region();
  return std::max(stats.run_total(name), stats.in_region().at(name));
}

Counts Rig::on_gpu(const Pages& pages) {
  Counts mapped = sequence(0, pages.size);
  std::erase_if(mapped, [&](Count page) { return !gpu.translate(pages.at(page)); });
  return mapped;
}

std::vector<Seal> Rig::seals_of(const Pages& pages) const {
  std::vector<Seal> seals = hal.seals();
  std::erase_if(seals, [&](const Seal& seal) {
    return seal.address < pages.base || seal.address >= pages.at(pages.size);
  });
  return seals;
}

Count Rig::helper_seals_of(const Pages& pages) const {
  return static_cast<Count>(std::ranges::count_if(seals_of(pages), &Seal::by_helper));
}

Page Rig::fresh_contents(VirtAddr page) { return page_of(versions_[page] = ++writes_); }

bool Rig::is_current(VirtAddr page, const Page& contents) {
  return contents == page_of(versions_[page]);
}

Counts sequence(Count first, Count count) {
  Counts numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::string status_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const RunError& error) {
    return std::string{name_of(error.failure().status)};
  }
  return "ok";
}

} // namespace laegis::test
