#include "scenarios/replay/profile/nsys_costs.h"

#include "scenarios/replay/profile/nsys_scratch.h"
#include "scenarios/workloads/common/timed_kernel.h"

namespace laegis::nsys {
namespace {

/// A cost may jump just past a power of two, where a copy takes another chunk or another path.
const std::vector<Bytes> sizes = [] {
  std::vector grid{1_B};
  for (Bytes size = 4_KiB; size <= 8_MiB; size = size * 2) {
    grid.push_back(size);
    if (size < 1_MiB) {
      grid.push_back(size + 1_B);
    }
  }
  return grid;
}();

std::size_t curve_of(const Copy& copy, bool blocking) {
  return (copy.upload ? 1U : 0U) + (copy.pinned ? 2U : 0U) + (blocking ? 4U : 0U);
}

template <class Action>
Time time_of(Runtime& runtime, Action action) {
  const Time start = runtime.now();
  action();
  const Time taken = runtime.now() - start;
  runtime.synchronize();
  return taken;
}

} // namespace

SetUpCosts SetUpCosts::measure(Runtime& runtime) {
  Array<std::byte> array;
  return {time_of(runtime, [&] { runtime.synchronize(Stream{}); }),
          time_of(runtime, [&] { array = runtime.allocate<std::byte>(MemoryKind::device, 1); }),
          time_of(runtime, [&] { runtime.free(array); }),
          time_of(runtime, [&] { runtime.record(); })};
}

std::vector<Count> CallCosts::rehearse(Runtime& runtime) {
  CallCosts costs;
  const std::vector<Time*> fields = costs.fields();
  costs.set_up = SetUpCosts::measure(runtime);
  ScratchArrays scratch{runtime, {sizes.back(), sizes.back(), 0_B}};

  for (const bool upload : {true, false}) {
    for (const bool pinned : {true, false}) {
      for (const bool blocking : {true, false}) {
        for (std::size_t i = 0; i < sizes.size(); ++i) {
          const Copy copy{sizes[i], upload, pinned};
          costs.copies_.at(curve_of(copy, blocking))[i] =
              time_of(runtime, [&] { scratch.copy(copy, blocking); });
        }
      }
    }
  }
  for (std::size_t i = 0; i < sizes.size() && runtime.gpu_count() > 1; ++i) {
    costs.copies_.back()[i] = time_of(runtime, [&] {
      scratch.copy_to_peer({sizes[i]});
      runtime.synchronize();
    });
  }
  const auto launch = [&] { runtime.launch(workloads::timed_kernel("rehearsal", 1us)); };
  const Time first_launch = time_of(runtime, launch);
  costs.launch = time_of(runtime, launch);
  costs.module_load = std::max(first_launch - costs.launch, Time{});
  const auto queue_of = [&](int kernels, Time added_latency) {
    constexpr Time duration = 1ms;
    return time_of(runtime,
                   [&] {
                     for (int i = 0; i < kernels; ++i) {
                       Kernel kernel = workloads::timed_kernel("rehearsal", duration);
                       kernel.added_latency = added_latency;
                       runtime.launch(std::move(kernel));
                     }
                     runtime.synchronize();
                   }) -
           kernels * duration;
  };
  costs.queue_gap = std::max(queue_of(2, {}) - queue_of(1, {}), Time{});
  costs.least_gap = std::max(queue_of(2, -1s) - queue_of(1, -1s), Time{});

  std::vector<Count> rehearsed(fields.size());
  std::ranges::transform(fields, rehearsed.begin(),
                         [](const Time* field) { return static_cast<Count>(field->count()); });
  return rehearsed;
}

CallCosts::CallCosts(const std::vector<Count>& rehearsed) {
  std::size_t next = 0;
  for (Time* field : fields()) {
    *field = Time{rehearsed.at(next++)};
  }
}

std::vector<Time*> CallCosts::fields() {
  std::vector all{&set_up.context, &set_up.allocation, &set_up.release, &launch,
                  &module_load,    &set_up.marker,     &queue_gap,      &least_gap};
  for (std::vector<Time>& curve : copies_) {
    curve.resize(sizes.size());
    for (Time& point : curve) {
      all.push_back(&point);
    }
  }
  return all;
}

Time CallCosts::of(const Copy& copy, bool blocking) const {
  return on_curve(copies_.at(curve_of(copy, blocking)), copy.size);
}

Time CallCosts::on_curve(const std::vector<Time>& curve, Bytes copied) {
  const Bytes size = std::max(copied, sizes.front());
  const auto above = static_cast<std::size_t>(
      std::lower_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin());
  const std::size_t below = above - 1;
  const double share = static_cast<double>((size - sizes[below]).value) /
                       static_cast<double>((sizes[above] - sizes[below]).value);
  return curve[below] + std::chrono::round<Time>((curve[above] - curve[below]) * share);
}

} // namespace laegis::nsys
