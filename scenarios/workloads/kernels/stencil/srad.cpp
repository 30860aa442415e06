#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/stencil/halo.h"

namespace laegis::workloads::srad {
namespace {

const Model srad = workload_seam.model("srad");
const Sizing sizing{srad, "24MiB", "133760",
                    "Side of the image; 0 follows the footprint, which includes five scratch "
                    "arrays of the image's size."};

constexpr Count block_side = 16;
constexpr Count iterations = 4;
constexpr Count corner_side = 128;
constexpr float time_step = 0.125F;

/// All but the image start out on the GPU.
struct Arrays {
  Matrix<float> image;
  Matrix<float> diffusivity;
  std::array<Matrix<float>, 4> slopes; // north, south, west, east
};

using Slopes = std::array<LocalTile<float>, 4>;

Slopes slopes_over(Area area) {
  const LocalTile<float> patch{area};
  return {patch, patch, patch, patch};
}

/// Pixels divide, so they stay clear of zero.
float first_pixel(RandomStream noise, Count index) { return 1 + noise.real(index); }

/// The squared coefficient of variation.
float speckle_of(std::span<const float> pixels) {
  double sum = 0;
  double squares = 0;
  for (const double pixel : pixels) {
    sum += pixel;
    squares += pixel * pixel;
  }
  return static_cast<float>(squares * static_cast<double>(pixels.size()) / (sum * sum) - 1);
}

BlockTask find_diffusivity(Block& block, SquareTiles grid, Arrays a, float speckle) {
  const Area own = grid.area_of(block.index());
  LocalTile<float> image{own.with_halo(1, grid.n)};
  image.load(block, a.image);
  co_await Block::wait();

  LocalTile<float> diffusivity{own};
  Slopes slopes = slopes_over(own);
  if (a.image.cells.has_data) {
    own.for_each([&](Count y, Count x) {
      const float pixel = image(y, x);
      const std::array around{image.north(y, x), image.south(y, x), image.west(y, x),
                              image.east(y, x)};
      float sum = 0;
      float squares = 0;
      for (Count side = 0; side < around.size(); ++side) {
        const float slope = slopes[side](y, x) = around[side] - pixel;
        sum += slope;
        squares += slope * slope;
      }
      const float laplacian = sum / pixel;
      const float mean = 1 + laplacian / 4;
      const float local =
          (squares / (pixel * pixel) / 2 - laplacian * laplacian / 16) / (mean * mean);
      const float excess = (local - speckle) / (speckle * (1 + speckle));
      diffusivity(y, x) = std::clamp(1 / (1 + excess), 0.0F, 1.0F);
    });
  }
  block.compute(33 * own.size());
  diffusivity.store(block, a.diffusivity);
  for (Count side = 0; side < slopes.size(); ++side) {
    slopes[side].store(block, a.slopes[side]);
  }
  co_await Block::wait();
}

BlockTask diffuse(Block& block, SquareTiles grid, Arrays a) {
  const Area own = grid.area_of(block.index());
  const auto and_next = [&](IndexRange share) {
    return IndexRange{share.first, share.count + 1}.within(0, grid.n);
  };
  LocalTile<float> image{own};
  LocalTile<float> diffusivity{{and_next(own.rows), and_next(own.columns)}};
  image.load(block, a.image);
  diffusivity.load(block, a.diffusivity);
  co_await Block::wait();

  Slopes slopes = slopes_over(own);
  for (Count side = 0; side < slopes.size(); ++side) {
    slopes[side].load(block, a.slopes[side]);
  }
  co_await Block::wait();

  if (a.image.cells.has_data) {
    own.for_each([&](Count y, Count x) {
      const std::array weights{diffusivity(y, x), diffusivity.south(y, x), diffusivity(y, x),
                               diffusivity.east(y, x)};
      float divergence = 0;
      for (Count side = 0; side < weights.size(); ++side) {
        divergence += weights[side] * slopes[side](y, x);
      }
      image(y, x) += time_step * divergence;
    });
  }
  block.compute(9 * own.size());
  image.store(block, a.image);
  co_await Block::wait();
}

float read_speckle(Runtime& runtime, Matrix<float> image) {
  const Count side = std::min(corner_side, image.columns);
  std::vector<float> corner(side * side);
  for (Count y = 0; y < side; ++y) {
    runtime.read(image.cells, y * image.columns, std::span{corner}.subspan(y * side, side));
  }
  return image.cells.has_data ? speckle_of(corner) : 0;
}

std::vector<float> reference_iteration(const std::vector<float>& image, Count n) {
  std::vector<float> corner;
  for (Count i = 0; i < std::min(corner_side, n) * n; ++i) {
    if (i % n < corner_side) {
      corner.push_back(image[i]);
    }
  }
  const float q0 = speckle_of(corner);
  const auto below = [n](Count i) { return i + n < n * n ? i + n : i; };
  const auto right = [n](Count i) { return i % n + 1 < n ? i + 1 : i; };
  const auto differences = [&](Count i) {
    return std::array{image[i >= n ? i - n : i] - image[i], image[below(i)] - image[i],
                      image[i % n > 0 ? i - 1 : i] - image[i], image[right(i)] - image[i]};
  };

  std::vector<float> c(n * n);
  for (Count i = 0; i < n * n; ++i) {
    const auto [dn, ds, dw, de] = differences(i);
    const float g2 = (dn * dn + ds * ds + dw * dw + de * de) / (image[i] * image[i]);
    const float l = (dn + ds + dw + de) / image[i];
    const float q = (g2 / 2 - l * l / 16) / ((1 + l / 4) * (1 + l / 4));
    c[i] = std::clamp(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0.0F, 1.0F);
  }
  std::vector<float> next(n * n);
  for (Count i = 0; i < n * n; ++i) {
    const auto [dn, ds, dw, de] = differences(i);
    next[i] = image[i] + time_step * (c[i] * dn + c[below(i)] * ds + c[i] * dw + c[right(i)] * de);
  }
  return next;
}

std::vector<float> reference(Count n, RandomStream noise) {
  std::vector<float> image(n * n);
  for (Count i = 0; i < n * n; ++i) {
    image[i] = first_pixel(noise, i);
  }
  for (Count iteration = 0; iteration < iterations; ++iteration) {
    image = reference_iteration(image, n);
  }
  return image;
}

class Srad : public Workload {
public:
  explicit Srad(const Config& config)
      : n_(sizing.n(config, 2, [](Count bytes) {
          return square_side(bytes / (6 * sizeof(float)), block_side);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto scratch = [&] { return Matrix<float>{runtime.allocate_on_gpu<float>(n_ * n_), n_}; };
    const Arrays a{{runtime.allocate<float>(n_ * n_, {Flow::both}), n_},
                   scratch(),
                   {scratch(), scratch(), scratch(), scratch()}};
    const RandomStream noise = runtime.random("image");
    runtime.fill(a.image.cells, [&](Count i) { return first_pixel(noise, i); });
    const auto expected = start_reference(runtime, [noise, n = n_] { return reference(n, noise); });

    const SquareTiles grid{n_, block_side};
    constexpr Count threads = block_side * block_side;
    for (Count iteration = 0; iteration < iterations; ++iteration) {
      const float speckle = read_speckle(runtime, a.image);
      runtime.launch({"srad diffusivity",
                      grid.blocks(),
                      threads,
                      [=](Block& block) { return find_diffusivity(block, grid, a, speckle); },
                      {a.image.cells.base, a.diffusivity.cells.base}});
      runtime.launch({"srad diffuse",
                      grid.blocks(),
                      threads,
                      [=](Block& block) { return diffuse(block, grid, a); },
                      {a.image.cells.base, a.diffusivity.cells.base}});
      runtime.synchronize();
    }

    verifier.check_against("image", a.image.cells, expected);
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Srad>(
    srad, "Speckle-reducing diffusion. The CPU reads a corner of the image before each of four "
          "iterations.");

} // namespace
} // namespace laegis::workloads::srad
