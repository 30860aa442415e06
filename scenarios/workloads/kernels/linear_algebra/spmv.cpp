#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/common/sizing.h"

#include <numeric>

namespace laegis::workloads::spmv {
namespace {

const Model spmv = workload_seam.model("spmv");
const Sizing sizing{spmv, "10MiB", "100000000", "Side of the matrix; 0 follows the footprint."};

using Index = std::uint32_t;

constexpr Count threads = 256;
constexpr Count longest_row = 31;
constexpr Count mean_row = (1 + longest_row) / 2;
/// Its entries, its length, and an element of each vector.
constexpr Count bytes_per_row =
    mean_row * (sizeof(float) + sizeof(Index)) + sizeof(Index) + 2 * sizeof(float);

/// Each row has 1 to 31 entries, in columns drawn at random. Entries in the same place add up.
class SparseMatrix {
public:
  SparseMatrix(const Runtime& runtime, Count side)
      : side_(side), lengths_(runtime.random("lengths")), columns_(runtime.random("columns")),
        values_(runtime, "values", side * longest_row) {}

  Count side() const { return side_; }
  Index length(Count row) const { return static_cast<Index>(1 + lengths_.below(longest_row, row)); }
  Index column(Count row, Count entry) const {
    return static_cast<Index>(columns_.below(side_, row * longest_row + entry));
  }
  float value(Count row, Count entry) const { return values_(row * longest_row + entry); }

private:
  Count side_;
  RandomStream lengths_;
  RandomStream columns_;
  RandomInput values_;
};

/// The JDS format. Rows are sorted, longest first, and diagonal d holds entry d of each that has
/// one. So neighbouring threads read neighbouring entries.
struct JaggedDiagonals {
  explicit JaggedDiagonals(const SparseMatrix& matrix) : rows(matrix.side()) {
    std::iota(rows.begin(), rows.end(), Index{0});
    std::ranges::stable_sort(rows, std::greater{}, [&](Index row) { return matrix.length(row); });
    for (Count diagonal = 0; diagonal < matrix.length(rows.front()); ++diagonal) {
      const auto end = std::ranges::partition_point(
          rows, [&](Index row) { return matrix.length(row) > diagonal; });
      starts.push_back(static_cast<Index>(entries));
      entries += static_cast<Count>(end - rows.begin());
    }
  }

  Count diagonal_of(Count place) const {
    return static_cast<Count>(std::ranges::upper_bound(starts, place) - starts.begin()) - 1;
  }
  Index row_of(Count place) const { return rows[place - starts[diagonal_of(place)]]; }

  std::vector<Index> rows;
  std::vector<Index> starts;
  Count entries = 0;
};

/// `lengths` and `y` follow the sorted rows. Parboil's kernel scatters y back to the first order.
struct Arrays {
  Array<float> values;
  Array<Index> columns;
  Array<Index> starts;
  Array<Index> lengths;
  Array<float> x;
  Array<float> y;
};

BlockTask multiply_rows(Block& block, const Arrays& a) {
  const IndexRange own = range_of_block(block.index(), threads, a.y.size);
  std::array<Index, longest_row> starts;
  std::array<Index, threads> lengths;
  block.load(a.starts.slice(0, a.starts.size), starts);
  block.load(a.lengths.slice(own.first, own.count), lengths);
  co_await Block::wait();

  std::array<float, threads> sums{};
  std::array<float, threads> values;
  std::array<Index, threads> columns;
  std::array<float, threads> factors;
  Count active = own.count;
  const Count diagonals = std::min<Count>(lengths.front(), a.starts.size); // even after an attack
  for (Count diagonal = 0; diagonal < diagonals; ++diagonal) {
    while (lengths[active - 1] <= diagonal) {
      --active;
    }
    block.load(a.values.slice(starts[diagonal] + own.first, active), values);
    block.load(a.columns.slice(starts[diagonal] + own.first, active), columns);
    co_await Block::wait();
    block.gather(a.x, std::span{columns}.first(active), factors);
    co_await Block::wait();
    for (Count i = 0; a.y.has_data && i < active; ++i) {
      sums[i] += values[i] * factors[i];
    }
    block.compute(2 * active);
  }
  block.store(a.y.slice(own.first, own.count), sums);
  co_await Block::wait();
}

float reference(const SparseMatrix& matrix, const RandomInput& x, Count row) {
  float sum = 0;
  for (Count entry = 0; entry < matrix.length(row); ++entry) {
    sum += matrix.value(row, entry) * x(matrix.column(row, entry));
  }
  return sum;
}

class Spmv : public Workload {
public:
  explicit Spmv(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / bytes_per_row; })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const SparseMatrix matrix{runtime, n_};
    const JaggedDiagonals jds{matrix};
    const RandomInput x{runtime, "x", n_};
    constexpr ArrayUsage indices{Flow::input, Pattern::regular, Role::steering};
    const Arrays a{runtime.allocate<float>(jds.entries, {Flow::input}),
                   runtime.allocate<Index>(jds.entries, indices),
                   runtime.allocate<Index>(jds.starts.size(), indices),
                   runtime.allocate<Index>(n_, indices),
                   runtime.allocate<float>(n_, {Flow::input, Pattern::irregular}),
                   runtime.allocate<float>(n_, {Flow::output})};
    runtime.fill(a.values,
                 [&](Count i) { return matrix.value(jds.row_of(i), jds.diagonal_of(i)); });
    runtime.fill(a.columns,
                 [&](Count i) { return matrix.column(jds.row_of(i), jds.diagonal_of(i)); });
    runtime.fill(a.starts, [&](Count i) { return jds.starts[i]; });
    runtime.fill(a.lengths, [&](Count i) { return matrix.length(jds.rows[i]); });
    runtime.fill(a.x, x);

    runtime.launch(
        {"spmv",
         divide_up(n_, threads),
         threads,
         [=](Block& block) { return multiply_rows(block, a); },
         {a.values.base, a.columns.base, a.starts.base, a.lengths.base, a.x.base, a.y.base}});
    runtime.synchronize();

    verifier.check("y", a.y, [&](Count i) { return reference(matrix, x, jds.rows[i]); });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Spmv>(
    spmv,
    "y = Ax for a sparse matrix in jagged diagonals. It streams A and y, and gathers from x.");

} // namespace
} // namespace laegis::workloads::spmv
