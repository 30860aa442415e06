#include "scenarios/workloads/kernels/linear_algebra/matrix_vector.h"

namespace laegis::workloads::atax {
namespace {

const Model atax = workload_seam.model("atax");
const Sizing sizing{atax, "5640KiB", "327678", "Side of the matrix; 0 follows the footprint."};

class Atax : public Workload {
public:
  explicit Atax(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return side_with_vectors(bytes, 3); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput a_values{runtime, "a", n_ * n_};
    const RandomInput x_values{runtime, "x", n_};
    const Matrix<float> a{a_values.managed(runtime), n_};
    const auto x = x_values.managed(runtime);
    const auto ax = runtime.allocate<float>(n_, {Flow::output});
    const auto y = runtime.allocate<float>(n_, {Flow::output});

    runtime.launch(MatrixVector{Walk::row, a, x, ax}.kernel("atax rows"));
    runtime.launch(MatrixVector{Walk::column, a, ax, y}.kernel("atax columns"));
    runtime.synchronize();

    verifier.check_against("y", y, [&] {
      return reference_product(Walk::column, a_values,
                               reference_product(Walk::row, a_values, x_values.plain()));
    });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Atax>(
    atax, "y = A'(Ax). A few blocks walk along the rows of A, and then down its columns.");

} // namespace
} // namespace laegis::workloads::atax
