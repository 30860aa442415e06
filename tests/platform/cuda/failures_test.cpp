#include "tests/platform/cuda/cuda_folder.h"

namespace laegis::test {
namespace {

TEST_CASE("CUDA: a program's mistake is named, and its output kept") {
  const CudaFolder folder;
  folder.build("mistakes");
  const std::string source = folder.read("mistakes.cu");
  const auto line = [&](const std::string& comment) {
    const auto end = source.begin() + static_cast<int>(source.find("// " + comment + '\n'));
    return fmt::format("mistakes.cu:{}: in kernel ", std::count(source.begin(), end, '\n') + 1);
  };
  const std::vector<std::array<std::string, 3>> cases{
      {"past", "device-error",
       line("global") + "'write_at', thread (36, 0, 0) of block (1, 0, 0) writes 4 bytes out of "
                        "bounds, at byte 400 of a device allocation of 400 bytes"},
      {"before", "device-error",
       "thread (0, 0, 0) of block (0, 0, 0) writes 4 bytes out of bounds, 8 bytes before"},
      {"freed", "device-error", "in memory that was freed"},
      {"host-pointer", "device-error", "in memory that the CUDA runtime did not allocate"},
      {"shared", "device-error",
       line("shared") + "'read_shared', thread (31, 0, 0) of block (0, 0, 0) reads 4 bytes out of "
                        "bounds, at byte 128 of its 128 bytes of shared memory"},
      {"assertion", "device-error", line("assertion") + "'insist', thread (9, 0, 0)"},
      {"endless-kernel", "stalled", line("endless") + "'await'"},
      {"endless-host", "stalled", "workload.patience"},
      {"endless-calls", "stalled", "workload.call_limit"},
      {"device-pointer", "wrong-output",
       "its host code made an access at byte 12 of a device allocation"},
      {"abort", "wrong-output", "the program crashed (Aborted)"},
      {"exit", "wrong-output", "the program exited with 3"}};
  for (const auto& [mistake, status, words] : cases) {
    const Json result = folder.run("mistakes", mistake,
                                   {"workload.instruction_limit=10000", "workload.call_limit=100",
                                    mistake == "endless-host" ? "workload.patience=2s" : "seed=1"});
    CAPTURE(mistake, result.at("message").dump());
    CHECK(result.at("status") == status);
    CHECK(contains(result.at("message").get<std::string>(), words));
    CHECK(result.at("program").at("output") == "so far\n");
  }
}

TEST_CASE("CUDA: a sweep survives a crash, and notices a rebuilt program") {
  const CudaFolder folder;
  folder.build("mistakes");
  folder.write("mistakes.toml",
               "[set]\nworkload.model = \"cuda\"\nworkload.program = \"mistakes\"\n"
               "[axes]\n\"workload.arguments\" = [\"abort\", \"none\", \"None\"]\n");
  const auto sweep = [&](const std::string& more) {
    return folder.laegis("sweep mistakes.toml --out out " + more);
  };
  CHECK(sweep("").status == 1);
  const std::string table = folder.read("out/results.csv");
  CHECK(std::ranges::count(table, '\n') == 4);
  CHECK(contains(table, "wrong-output"));
  const std::string before = sweep("--dry-run").out;
  folder.write("mistakes.cu", folder.read("mistakes.cu") + "__global__ void more() {}\n");
  folder.build("mistakes");
  CHECK(sweep("--dry-run").out != before);
  CHECK(contains(sweep("--dry-run").out, "None"));
}

TEST_CASE("CUDA: what is lacking is refused by name and line, and nothing is written") {
  const CudaFolder folder;
  folder.write("program", "as it was");
  for (const auto& [code, name] : std::vector<std::pair<std::string, std::string>>{
           {"#include <cublas_v2.h>", "does not support cuBLAS"},
           {"texture<float> image;", "does not support textures"},
           {"__global__ void k() { asm volatile(\"membar.gl;\"); }", "inline PTX"},
           {"__global__ void c() {} __global__ void k() { c<<<1, 1>>>(); }", "dynamic parallelism"},
           {"__device__ int f(int n) { return n < 2 ? n : f(n - 1) * f(n - 2) + n; } __global__ "
            "void k(int* n) { *n = f(*n); }",
            "recursion"},
           {"__global__ void k(int** p) { *p = new int; }", "the heap"},
           {"__global__ void k(float* x) { *x = j0f(*x); }", "'j0f'"}}) {
    folder.write("lacks.cu", "int main() {}\n\n" + code + '\n');
    const Folder::Exit refused = folder.cc("lacks.cu -o program");
    CAPTURE(refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "lacks.cu:3"));
    CHECK(contains(refused.err, name));
  }
  CHECK(folder.read("program") == "as it was");
}

TEST_CASE("CUDA: laegis cc writes over none of its inputs, and says what it needs") {
  const CudaFolder folder;
  for (const std::string input : {"costs.cu", "check.cuh"}) {
    const std::string before = folder.read(input);
    CHECK(folder.cc("costs.cu -o ./" + input).status == 2);
    CHECK(folder.read(input) == before);
  }
  CHECK(contains(folder.cc("missing.cu -o program").err, "missing.cu: there is no such file"));
  CHECK(contains(folder.laegis("cc blur.cu -o blur", "PATH=/nowhere").err,
                 "install clang-19 llvm-19-dev"));
}

TEST_CASE("CUDA: a file that laegis cc did not build is refused") {
  const CudaFolder folder;
  folder.build("blur");
  const std::string whole = folder.read("blur");
  const std::size_t image = whole.find("laegis cc image ");
  folder.write("cut", whole.substr(0, image + 200));
  folder.write("newer", std::string{whole}.replace(image + 16, 4, "9999"));
  for (const auto& [file, words] : {std::pair{"blur.cu", "not a program for the simulator"},
                                    {"missing", "No such file"},
                                    {"cut", "it ends too soon"},
                                    {"newer", "another release built it"},
                                    {"", "name a program"}}) {
    const Folder::Exit refused =
        folder.laegis(std::string{"run --set workload.model=cuda --set workload.program="} + file);
    CAPTURE(refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, words));
  }
}

} // namespace
} // namespace laegis::test
