#include "platform/cuda/host/call_server.h"

#include "firmware/runtime/scoped_gpu.h"
#include "models/tlm/clock.h"
#include "platform/cuda/host/call_error.h"
#include "platform/cuda/simt/grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace laegis::cuda {
namespace {

std::string_view name_of(Call call) {
  switch (call) {
  case Call::allocate: return "an allocation";
  case Call::free: return "a free";
  case Call::copy: return "a copy";
  case Call::fill: return "a memset";
  case Call::prefetch: return "a prefetch";
  case Call::advise: return "advice";
  case Call::launch: return "a launch";
  default: return "a call";
  }
}

std::string_view text_in(const std::vector<std::byte>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void check_sizes(const Launch& launch, Bytes shared_memory) {
  const auto fits = [](Dimensions size, Dimensions most) {
    return volume_of(size) > 0 && std::ranges::equal(size, most, std::less_equal{});
  };
  const std::string kernel = "kernel '" + launch.kernel.code.name + "' has ";
  if (!fits(launch.block_size, {1024, 1024, 64}) || volume_of(launch.block_size) > 1024 ||
      !fits(launch.grid_size, {INT32_MAX, 65535, 65535})) {
    throw CallError(Error::invalid_configuration,
                    kernel + fmt::format("a grid of ({}) and blocks of ({})",
                                         fmt::join(launch.grid_size, ", "),
                                         fmt::join(launch.block_size, ", ")));
  }
  if (launch.shared_bytes > shared_memory) {
    throw CallError(Error::invalid_value, kernel + to_text(launch.shared_bytes) +
                                              " of shared memory, and an SM " +
                                              to_text(shared_memory));
  }
}

} // namespace

CallServer::CallServer(Runtime& runtime, const Image& image,
                       const std::function<Settings(const Config&)>& settings_of,
                       const std::function<void(std::string_view)>& print)
    : runtime_(runtime), image_(image), view_(runtime, allocations_), streams_(runtime),
      transfers_(runtime, allocations_, streams_),
      kernels_(image.kernels.begin(), image.kernels.end()) {
  for (unsigned gpu = 0; gpu < runtime.gpu_count(); ++gpu) {
    const Machine machine = runtime.machine().gpu(gpu);
    auto [timing, instruction_limit, properties] = settings_of(machine.context.config);
    properties.memory = properties.free_memory = machine.hal.read(reg::memory_size);
    properties.gpus = runtime.gpu_count();
    properties.has_peer_link = runtime.has_peer_link() ? 1 : 0;
    gpus_.push_back({{image, allocations_, timing, instruction_limit, global_time, print,
                      machine.context.stats.counter("cuda.warp_instructions"),
                      machine.context.stats.counter("cuda.accesses"), 1U << gpu},
                     properties});
  }
  runtime.create_context();
  for (unsigned gpu = 0; gpu < gpus_.size() && image.variable_bytes > 0; ++gpu) {
    const ScopedGpu loading{runtime, gpu};
    load_variables();
  }
}

void CallServer::load_variables() {
  const Pointer first = selected().variables =
      allocate(Space::device, Bytes{image_.variable_bytes});
  selected().device.variables.emplace(*allocations_.before(first)).first = window::global;
  const ByteView values = std::as_bytes(std::span{image_.initial_values});
  if (std::vector<std::byte> bytes{values.begin(), values.end()}; !bytes.empty()) {
    runtime_.measure(false);
    transfers_.copy({first, 0, size_of(values), 0, true}, bytes);
    runtime_.measure(true);
  }
}

Reply CallServer::serve(const Request& request, std::vector<std::byte>& bytes) {
  Reply reply;
  if (request.call != Call::touch) {
    view_.write_back();
    runtime_.select_gpu(request.gpu);
  }
  runtime_.work(std::chrono::nanoseconds{request.passed_ns});
  try {
    reply.values = dispatch(request, bytes);
  } catch (const CallError& error) {
    reply.error = static_cast<std::uint64_t>(error.code());
    bytes.clear();
    if (request.call == Call::touch) {
      stray_access_ = error.what();
    } else if (error.code() != Error::not_ready &&
               error.code() != Error::peer_access_already_enabled) {
      runtime_.machine().context.warnings.add(fmt::format(
          "{} of the program's failed, and did nothing: {}", name_of(request.call), error.what()));
    }
  }
  reply.following = bytes.size();
  reply.now_ns = whole_ns(runtime_.now());
  return reply;
}

CallServer::Values CallServer::dispatch(const Request& request, std::vector<std::byte>& bytes) {
  const auto [a, b, c, d, e] = request.operands;
  Values values{};
  switch (request.call) {
  case Call::touch: values = {touch(a, b != 0) ? 1U : 0U}; break;
  case Call::pass_time: break;
  case Call::warn: runtime_.machine().context.warnings.add(std::string{text_in(bytes)}); break;
  case Call::properties:
    bytes.assign(bytes_of(selected().properties).begin(), bytes_of(selected().properties).end());
    return {};
  case Call::find_kernel: return find_kernel(bytes);
  case Call::find_variable: values = find_variable(text_in(bytes)); break;
  case Call::allocate: values = {allocate(static_cast<Space>(a), Bytes{b})}; break;
  case Call::free: free(a, b != 0); break;
  case Call::classify:
    if (const Allocation* found = allocations_.holding(a, 1_B)) {
      values = {static_cast<std::uint64_t>(found->space), found->gpu};
    }
    break;
  case Call::copy:
    transfers_.copy({a, b, Bytes{c}, d, e != 0}, bytes);
    if (!is_global(a)) {
      return {};
    }
    break;
  case Call::fill: transfers_.fill(a, static_cast<std::byte>(b), Bytes{c}, d); break;
  case Call::prefetch: prefetch(managed_cells(a, Bytes{b}), c, d); break;
  case Call::allow_peer: allow_peer(static_cast<unsigned>(a), b != 0); break;
  case Call::advise: advise(managed_cells(a, Bytes{b}), c, d); break;
  case Call::launch: launch(a, Bytes{b}, c, bytes); break;
  default: values = serve_streams(request);
  }
  bytes.clear();
  return values;
}

CallServer::Values CallServer::serve_streams(const Request& request) {
  const Handle a = request.operands[0];
  const std::uint64_t b = request.operands[1];
  bool is_complete = true;
  switch (request.call) {
  case Call::synchronize: streams_.synchronize(); break;
  case Call::create_stream: return {streams_.create_stream(a != 0)};
  case Call::destroy_stream: streams_.destroy_stream(a); break;
  case Call::await_stream: is_complete = streams_.await_stream(a, b != 0); break;
  case Call::follow_event: streams_.follow(a, b); break;
  case Call::create_event: return {streams_.create_event(a != 0)};
  case Call::destroy_event: streams_.destroy_event(a); break;
  case Call::record_event: streams_.record(a, b); break;
  case Call::await_event: is_complete = streams_.await_event(a, b != 0); break;
  case Call::elapsed_time: return {static_cast<std::uint64_t>(streams_.elapsed(a, b).count())};
  default: throw CallError(Error::invalid_value, "the simulator does not know it");
  }
  if (!is_complete) {
    throw CallError(Error::not_ready, "");
  }
  return {};
}

bool CallServer::touch(Pointer pointer, bool is_write) {
  const Allocation* allocation = allocations_.holding(pointer, 1_B);
  if (allocation != nullptr && !users_[allocation->first].expired()) {
    runtime_.machine().context.warnings.add(
        "host code touches memory that a running kernel was given. Its own computing takes no time "
        "here, so if the two race, it may win where it would lose on a GPU");
  }
  return view_.grant(pointer, is_write, streams_.gpu_is_busy());
}

CallServer::Values CallServer::find_kernel(std::vector<std::byte>& bytes) const {
  const std::vector<KernelCode>& kernels = image_.kernels;
  const auto found = std::ranges::find(kernels, text_in(bytes), &KernelCode::symbol);
  if (found == kernels.end()) {
    throw CallError(Error::invalid_device_function,
                    fmt::format("there is no device code for {}", text_in(bytes)));
  }
  const ByteView arguments = std::as_bytes(std::span{found->arguments});
  bytes.assign(arguments.begin(), arguments.end());
  return {static_cast<std::uint64_t>(found - kernels.begin()), found->shared_bytes};
}

CallServer::Values CallServer::find_variable(std::string_view symbol) {
  const std::vector<Variable>& variables = image_.variables;
  for (const std::string_view name : {symbol, symbol.substr(0, symbol.rfind('#'))}) {
    if (const auto found = std::ranges::find(variables, name, &Variable::symbol);
        found != variables.end()) {
      return {selected().variables + found->offset, found->size};
    }
  }
  throw CallError(Error::invalid_symbol, "it names no device variable, or one that is const");
}

Pointer CallServer::allocate(Space space, Bytes size) {
  std::uint64_t& free_memory = selected().properties.free_memory;
  if (!allocations_.has_room_for(size) || (space == Space::device && size.value > free_memory)) {
    throw CallError(Error::memory_allocation, "there is no room for " + to_text(size));
  }
  free_memory -= space == Space::device ? size.value : 0;
  const MemoryKind kind = space == Space::device   ? MemoryKind::device
                          : space == Space::pinned ? MemoryKind::pinned
                                                   : MemoryKind::managed;
  // Any byte may steer a branch, so all are kept in timing mode too. A load takes whole sectors.
  const Count cells = round_up(size, 32_B).value;
  return allocations_.add(size, space,
                          runtime_.allocate<std::byte>(kind, cells, Role::steering).base,
                          runtime_.selected_gpu());
}

void CallServer::free(Pointer first, bool is_for_host) {
  const Allocation* found = allocations_.before(first);
  if (found == nullptr || found->first != first || first == gpus_[found->gpu].variables) {
    throw CallError(Error::invalid_value, "no allocation starts at its pointer");
  }
  if (is_for_host != (found->space == Space::pinned)) {
    throw CallError(Error::invalid_value, "cudaFreeHost is for pinned memory, and cudaFree is not");
  }
  streams_.synchronize_all();
  runtime_.free(found->part(first, found->size));
  gpus_[found->gpu].properties.free_memory += found->space == Space::device ? found->size.value : 0;
  allocations_.remove(first);
  users_.erase(first);
}

Array<std::byte> CallServer::managed_cells(Pointer first, Bytes size) const {
  const Allocation& allocation = transfers_.allocation_of(first, size);
  if (allocation.space != Space::managed || size == 0_B) {
    throw CallError(Error::invalid_value, "it covers no managed memory");
  }
  return allocation.part(first, size);
}

void CallServer::prefetch(const Array<std::byte>& cells, std::uint64_t processor, Handle stream) {
  const bool is_to_gpu = processor != the_cpu;
  streams_.await_stream(stream, true); // the driver migrates as it is asked
  streams_.queue_on(is_to_gpu ? static_cast<unsigned>(processor) : runtime_.selected_gpu(), stream,
                    [&](Stream queue) {
                      runtime_.prefetch_async(cells, is_to_gpu ? Processor::gpu : Processor::cpu,
                                              queue);
                    });
}

void CallServer::allow_peer(unsigned peer, bool is_allowed) {
  auto& reached = selected().device.reached;
  if (reached[peer] == is_allowed) {
    throw CallError(is_allowed ? Error::peer_access_already_enabled
                               : Error::peer_access_not_enabled,
                    "peer access was not enabled");
  }
  if (is_allowed && !runtime_.enable_peer(peer)) {
    throw CallError(Error::peer_access_unsupported, "this peer.model gives the GPUs no link");
  }
  reached[peer] = is_allowed;
}

void CallServer::advise(const Array<std::byte>& cells, std::uint64_t advice,
                        std::uint64_t processor) {
  const bool is_gpu_meant = processor != the_cpu;
  const ScopedGpu meant{runtime_,
                        is_gpu_meant ? static_cast<unsigned>(processor) : runtime_.selected_gpu()};
  const std::array known{Advice::read_mostly, Advice::not_read_mostly,
                         is_gpu_meant ? Advice::prefer_gpu : Advice::prefer_cpu,
                         Advice::no_preference};
  if (advice - 1 < known.size()) {
    runtime_.advise(cells, known.at(advice - 1));
  } else {
    runtime_.machine().context.warnings.add("cudaMemAdviseSetAccessedBy is not modelled");
  }
}

void CallServer::launch(Count index, Bytes dynamic_shared, Handle stream,
                        std::vector<std::byte> parameters) {
  const auto grid = std::make_shared<Launch>(selected().device, kernels_.at(index),
                                             std::move(parameters), dynamic_shared);
  check_sizes(*grid, Bytes{selected().properties.shared_memory});
  const Stream queue = streams_.enter_own(stream);
  std::vector<VirtAddr> given;
  // Any word of the arguments that points into an allocation, be it inside a structure.
  for (std::size_t at = first_argument_offset; at + sizeof(Pointer) <= grid->parameters.size();
       at += sizeof(Pointer)) {
    Pointer word = 0;
    std::memcpy(&word, &grid->parameters[at], sizeof word);
    if (const Allocation* allocation = allocations_.holding(word, 1_B)) {
      given.push_back(allocation->address_of(word));
      users_[allocation->first] = grid;
    }
  }
  Kernel kernel = kernel_for(grid);
  kernel.arguments = std::move(given);
  runtime_.launch(std::move(kernel), queue);
}

} // namespace laegis::cuda
