// own-main [KEY=VALUE]...  runs the demo beside a neighbour that takes some of HBM's bandwidth.

#include "neighbour.h"
#include "platform/system/platform.h"

#include <iostream>

namespace {

using namespace laegis;

const Param<Rate> bandwidth{every_model,
                            "neighbour.bandwidth",
                            "128GB/s",
                            {"1MB/s", "10TB/s"},
                            "What the neighbour asks of HBM."};

int simulate(const std::vector<std::string>& sets) {
  Platform platform{"demo", sets};
  Context& context = platform.context();

  Neighbour neighbour{"neighbour", to_sc(Bytes{Neighbour::burst} / context.config[bandwidth])};
  neighbour.socket.bind(platform.hbm());

  Count largest_batch = 0;
  context.probes.batch.listen(
      [&](const BatchRecord& batch) { largest_batch = std::max(largest_batch, batch.pages); });

  const Platform::Result result = platform.run();
  if (result.status != Status::ok) {
    std::cerr << "own-main: " << name_of(result.status) << ": " << result.message << '\n';
    return 1;
  }
  std::cout << "ok in " << result.time / 1us << " us\n"
            << context.region.counters().at("driver.batches") << " fault batches, the largest of "
            << largest_batch << " pages\n"
            << "the neighbour read " << Bytes{neighbour.bytes_read()} / 1_MiB << " MiB\n";
  return 0;
}

} // namespace

int sc_main(int argc, char* argv[]) {
  try {
    return simulate({argv + 1, argv + argc});
  } catch (const InputError& error) {
    std::cerr << "own-main: " << error.what() << '\n';
    return 2;
  }
}
