#include "models/base/config/former_value.h"
#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/stencil/halo.h"

namespace laegis::workloads::hotspot {
namespace {

const Model hotspot = workload_seam.model("hotspot");
const Sizing sizing{hotspot, "12MiB", "189184", "Side of the chip; 0 follows the footprint."};
const Param<Count> launches{
    hotspot, "workload.launches", "4", {"1", "10000"}, "Launches, of two time steps each."};
const FormerValue former_launches{hotspot, launches.key(), "4"};

constexpr Count block_side = 16;
constexpr Count steps_per_launch = 2;

// These do not follow the size of a cell, so the scheme is stable for every n.
constexpr float step_over_capacity = 0.5F;
constexpr float conductance_x = 0.1F;
constexpr float conductance_y = 0.125F;
constexpr float conductance_z = 0.005F;
constexpr float ambient = 300;

struct Inputs {
  float temperature(Count cell) const { return 320 + 20 * temperatures.real(cell); }
  float power(Count cell) const { return powers.real(cell); }

  RandomStream temperatures;
  RandomStream powers;
};

LocalTile<float> advance(const LocalTile<float>& heat, const LocalTile<float>& power, Area area) {
  LocalTile<float> next{area};
  area.for_each([&](Count y, Count x) {
    const float here = heat(y, x);
    const float vertical = heat.south(y, x) + heat.north(y, x) - 2 * here;
    const float horizontal = heat.east(y, x) + heat.west(y, x) - 2 * here;
    next(y, x) =
        here + step_over_capacity * (power(y, x) + vertical * conductance_y +
                                     horizontal * conductance_x + (ambient - here) * conductance_z);
  });
  return next;
}

/// Each step uses up one ring of the halo.
BlockTask conduct(Block& block, SquareTiles grid, Matrix<float> powers, Matrix<float> from,
                  Matrix<float> to) {
  const Area own = grid.area_of(block.index());
  const Area loaded = own.with_halo(steps_per_launch, grid.n);
  LocalTile<float> heat{loaded};
  LocalTile<float> power{loaded};
  heat.load(block, from);
  power.load(block, powers);
  co_await Block::wait();

  for (Count step = 1; step <= steps_per_launch; ++step) {
    const Area area = own.with_halo(steps_per_launch - step, grid.n);
    heat = to.cells.has_data ? advance(heat, power, area) : LocalTile<float>{area};
    block.compute(15 * area.size());
  }
  heat.store(block, to);
  co_await Block::wait();
}

std::vector<float> reference(Count n, Count steps, const Inputs& inputs) {
  std::vector<float> now(n * n);
  std::vector<float> next(n * n);
  for (Count i = 0; i < n * n; ++i) {
    now[i] = inputs.temperature(i);
  }
  for (Count step = 0; step < steps; ++step, now.swap(next)) {
    for (Count i = 0; i < n * n; ++i) {
      const float above = now[i >= n ? i - n : i];
      const float below = now[i + n < n * n ? i + n : i];
      const float left = now[i % n > 0 ? i - 1 : i];
      const float right = now[i % n + 1 < n ? i + 1 : i];
      float flow = inputs.power(i);
      flow += (below + above - 2 * now[i]) * conductance_y;
      flow += (right + left - 2 * now[i]) * conductance_x;
      flow += (ambient - now[i]) * conductance_z;
      next[i] = now[i] + step_over_capacity * flow;
    }
  }
  return now;
}

class Hotspot : public Workload {
public:
  explicit Hotspot(const Config& config)
      : steps_(config[launches] * steps_per_launch), n_(sizing.n(config, 1, [](Count bytes) {
          return square_side(bytes / (3 * sizeof(float)), block_side);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    Matrix<float> from{runtime.allocate<float>(n_ * n_, {Flow::both}), n_};
    Matrix<float> to{runtime.allocate<float>(n_ * n_, {Flow::output}), n_};
    const Matrix<float> power{runtime.allocate<float>(n_ * n_, {Flow::input}), n_};
    const Inputs inputs{runtime.random("temperature"), runtime.random("power")};
    runtime.fill(from.cells, [&](Count i) { return inputs.temperature(i); });
    runtime.fill(power.cells, [&](Count i) { return inputs.power(i); });
    const auto expected = start_reference(
        runtime, [inputs, n = n_, steps = steps_] { return reference(n, steps, inputs); });

    const SquareTiles grid{n_, block_side - 2 * steps_per_launch};
    for (Count step = 0; step < steps_; step += steps_per_launch) {
      runtime.launch({"hotspot",
                      grid.blocks(),
                      block_side * block_side,
                      [=](Block& block) { return conduct(block, grid, power, from, to); },
                      {power.cells.base, from.cells.base, to.cells.base}});
      std::swap(from, to);
    }
    runtime.synchronize();

    verifier.check_against("temperature", from.cells, expected);
  }

private:
  Count steps_;
  Count n_;
};

const Registered registered = workload_seam.add<Hotspot>(
    hotspot, "Heat flow on a chip: a 5-point stencil, with two steps in each launch.");

} // namespace
} // namespace laegis::workloads::hotspot
