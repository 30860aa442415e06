#include "scenarios/workloads/kernels/linear_algebra/matrix_vector.h"

namespace laegis::workloads::bicg {
namespace {

const Model bicg = workload_seam.model("bicg");
const Sizing sizing{bicg, "5644KiB", "327678", "Side of the matrix; 0 follows the footprint."};

class Bicg : public Workload {
public:
  explicit Bicg(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return side_with_vectors(bytes, 4); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput a_values{runtime, "a", n_ * n_};
    const RandomInput r_values{runtime, "r", n_};
    const RandomInput p_values{runtime, "p", n_};
    const Matrix<float> a{a_values.managed(runtime), n_};
    const auto r = r_values.managed(runtime);
    const auto p = p_values.managed(runtime);
    const auto s = runtime.allocate<float>(n_, {Flow::output});
    const auto q = runtime.allocate<float>(n_, {Flow::output});

    runtime.launch(MatrixVector{Walk::column, a, r, s}.kernel("bicg columns"));
    runtime.launch(MatrixVector{Walk::row, a, p, q}.kernel("bicg rows"));
    runtime.synchronize();

    verifier.check_against(
        "s", s, [&] { return reference_product(Walk::column, a_values, r_values.plain()); });
    verifier.check_against(
        "q", q, [&] { return reference_product(Walk::row, a_values, p_values.plain()); });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Bicg>(
    bicg, "s = A'r and q = Ap. A few blocks walk down the columns of A, and then along its rows.");

} // namespace
} // namespace laegis::workloads::bicg
