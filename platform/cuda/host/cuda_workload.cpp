#include "firmware/runtime/workload.h"
#include "models/gpu/gpu_parameters.h"
#include "platform/cuda/host/call_server.h"
#include "platform/cuda/host/process.h"
#include "platform/cuda/simt/image_file.h"

#include <boost/program_options/parsers.hpp>
#include <fmt/format.h>

#include <cstring>

namespace laegis::cuda {
namespace {

const Model cuda_model = workload_seam.model("cuda");
const Param<Path> program_file{cuda_model, "workload.program", "What `laegis cc` built."};
const Param<FreeText> arguments{cuda_model, "workload.arguments",
                                "Its arguments. Spaces part them, except within quotes."};
const Param<Time> patience{
    cuda_model,
    "workload.patience",
    "120s",
    {"10ms", "1000s"},
    "Real time that host code may run without a CUDA call before the run has stalled."};
const Param<Count> call_limit{cuda_model,
                              "workload.call_limit",
                              "10000000",
                              {"1", "1000000000000"},
                              "CUDA calls after which the run has stalled."};
const Param<Count> instruction_limit{
    cuda_model,
    "workload.instruction_limit",
    "4000000000",
    {"1000", "1000000000000000"},
    "A kernel has stalled if its warps issue this many instructions and no block ends."};

const Param<Time> kernel_overhead{cuda_model,
                                  "cuda.kernel_overhead",
                                  "0ns",
                                  {"0ns", "1ms"},
                                  "What a kernel takes before its first instruction."};
const Param<Cycles> load_latency{
    cuda_model,
    "cuda.load_latency",
    "0cycles",
    {"0cycles", "100000cycles"},
    "What each wait for loads takes, besides gpu.sm.memory_latency and the memory's own time."};
const Param<Cycles> instruction_latency{cuda_model,
                                        "cuda.instruction_latency",
                                        "4cycles",
                                        {"1cycles", "1000cycles"},
                                        "From one of a warp's instructions to its next."};

/// Of the stock SMs. Others are taken to be like an H100's.
Count sm_value(const Config& config, const std::string& name, Count otherwise) {
  const auto found = config.entries().find("gpu.sm." + name);
  return found != config.entries().end() ? found->second.value.number : otherwise;
}

CallServer::Settings settings_of(const Config& config) {
  const Frequency clock = config[gpu_clock];
  return {{clock, sm_value(config, "operations_per_cycle", 256), config[instruction_latency],
           config[load_latency] / clock, config[kernel_overhead]},
          config[instruction_limit],
          {.memory = 0,
           .free_memory = 0,
           .multiprocessors = config[sm_count],
           .clock_hertz = clock.hertz,
           .warps = sm_value(config, "warps", 64),
           .blocks = sm_value(config, "blocks", 32),
           .shared_memory = sm_value(config, "shared_memory", 228 << 10),
           .gpus = 0,
           .has_peer_link = 0}};
}

std::vector<std::string> command_of(const Config& config) {
  if (config[program_file].text.empty()) {
    config.refuse(program_file.key(), "name a program that `laegis cc SOURCE -o PROGRAM` built");
  }
  try {
    std::vector<std::string> words =
        boost::program_options::split_unix(config[arguments].text, " \t", "'\"", "");
    words.insert(words.begin(), config[program_file].text);
    return words;
  } catch (const std::exception& error) {
    config.refuse(arguments.key(), error.what());
  }
}

/// Of much output, the start and the end are kept.
void keep_output(Context& context, std::string_view text) {
  constexpr std::size_t kept = 256 << 10;
  std::string& output = context.program->output;
  output += text;
  if (output.size() > 4 * kept) {
    output.replace(kept, output.size() - 2 * kept, "\n[...]\n");
    context.warnings.add("the program printed over 1 MiB, and the middle of that is left out");
  }
}

class CudaProgram : public Workload {
public:
  explicit CudaProgram(const Config& config)
      : command_(command_of(config)), image_(read_image(command_[0])), patience_(config[patience]),
        call_limit_(config[call_limit]) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    Context& context = runtime.machine().context;
    context.program.emplace();
    const auto print = std::bind_front(keep_output, std::ref(context));
    server_.emplace(runtime, image_, settings_of, print);
    process_.emplace(command_, server_->view_descriptor(), patience_, print);
    serve_calls();
    const Process::Ending ending = process_->wait();
    context.program->exit_status = ending.signal != 0 ? 128 + ending.signal : ending.code;
    runtime.synchronize();
    if (context.program->exit_status != 0) {
      throw RunError({Status::wrong_output, "workload", cause_of(ending)});
    }
    if (!context.region.started()) {
      context.warnings.add("the program launched and copied nothing, so no time was measured");
    }
  }

private:
  void serve_calls() {
    Request request;
    std::vector<std::byte> bytes;
    for (Count calls = 0; process_->receive(writable_bytes_of(request));) {
      if (request.call != Call::touch && ++calls > call_limit_) {
        throw RunError({Status::stalled, "workload",
                        fmt::format("the program has made {} CUDA calls; raise "
                                    "workload.call_limit if it will end",
                                    call_limit_)});
      }
      bytes.resize(request.following);
      if (!process_->receive(bytes)) {
        return;
      }
      const Reply reply = server_->serve(request, bytes);
      process_->send(bytes_of(reply), bytes);
    }
  }

  std::string cause_of(Process::Ending ending) const {
    if (ending.signal == 0) {
      return fmt::format("the program exited with {}", ending.code);
    }
    const std::string& stray = server_->stray_access();
    return fmt::format("the program crashed ({}){}{}", strsignal(ending.signal),
                       stray.empty() ? "" : ": its host code made an access ", stray);
  }

  std::vector<std::string> command_;
  Image image_;
  Time patience_;
  Count call_limit_;
  // Not on the application's stack, which a failed run never unwinds.
  std::optional<CallServer> server_;
  std::optional<Process> process_;
};

const Registered cuda_registered =
    workload_seam.add<CudaProgram>(cuda_model, "A CUDA program of your own, from `laegis cc`.");

} // namespace
} // namespace laegis::cuda
