#include "platform/cuda/host/call_server.h"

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

CallServer::CallServer(Runtime& runtime, const Image& image, const Settings& settings,
                       std::function<void(std::string_view)> print)
    : runtime_(runtime), properties_(settings.properties), view_(runtime, allocations_),
      streams_(runtime), transfers_(runtime, allocations_, streams_),
      device_{image,
              allocations_,
              settings.timing,
              settings.instruction_limit,
              global_time,
              std::move(print),
              runtime.machine().context.stats.counter("cuda.warp_instructions"),
              runtime.machine().context.stats.counter("cuda.accesses")},
      kernels_(image.kernels.begin(), image.kernels.end()) {
  properties_.memory = properties_.free_memory = runtime.machine().hal.read(reg::memory_size);
  runtime.create_context();
  load_variables();
}

void CallServer::load_variables() {
  const Image& image = device_.image;
  if (image.variable_bytes == 0) {
    return;
  }
  const Pointer first = allocate(Space::device, Bytes{image.variable_bytes});
  const ByteView values = std::as_bytes(std::span{image.initial_values});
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
  }
  runtime_.work(std::chrono::nanoseconds{request.passed_ns});
  try {
    reply.values = dispatch(request, bytes);
  } catch (const CallError& error) {
    reply.error = static_cast<std::uint64_t>(error.code());
    bytes.clear();
    if (request.call == Call::touch) {
      stray_access_ = error.what();
    } else if (error.code() != Error::not_ready) {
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
    bytes.assign(bytes_of(properties_).begin(), bytes_of(properties_).end());
    return {};
  case Call::find_kernel: return find_kernel(bytes);
  case Call::find_variable: values = find_variable(text_in(bytes)); break;
  case Call::allocate: values = {allocate(static_cast<Space>(a), Bytes{b})}; break;
  case Call::free: free(a, b != 0); break;
  case Call::classify:
    if (const Allocation* found = allocations_.holding(a, 1_B)) {
      values = {static_cast<std::uint64_t>(found->space)};
    }
    break;
  case Call::copy:
    transfers_.copy({a, b, Bytes{c}, d, e != 0}, bytes);
    if (!is_global(a)) {
      return {};
    }
    break;
  case Call::fill: transfers_.fill(a, static_cast<std::byte>(b), Bytes{c}, d); break;
  case Call::prefetch: {
    const Array<std::byte> cells = managed_cells(a, Bytes{b});
    streams_.await_stream(d, true); // the driver migrates as it is asked
    runtime_.prefetch_async(cells, c != 0 ? Processor::gpu : Processor::cpu, streams_.enter(d));
    break;
  }
  case Call::advise: advise(managed_cells(a, Bytes{b}), c, d != 0); break;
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
  const std::vector<KernelCode>& kernels = device_.image.kernels;
  const auto found = std::ranges::find(kernels, text_in(bytes), &KernelCode::symbol);
  if (found == kernels.end()) {
    throw CallError(Error::invalid_device_function,
                    fmt::format("there is no device code for {}", text_in(bytes)));
  }
  const ByteView arguments = std::as_bytes(std::span{found->arguments});
  bytes.assign(arguments.begin(), arguments.end());
  return {static_cast<std::uint64_t>(found - kernels.begin()), found->shared_bytes};
}

CallServer::Values CallServer::find_variable(std::string_view symbol) const {
  const std::vector<Variable>& variables = device_.image.variables;
  for (const std::string_view name : {symbol, symbol.substr(0, symbol.rfind('#'))}) {
    if (const auto found = std::ranges::find(variables, name, &Variable::symbol);
        found != variables.end()) {
      return {window::global + found->offset, found->size};
    }
  }
  throw CallError(Error::invalid_symbol, "it names no device variable, or one that is const");
}

Pointer CallServer::allocate(Space space, Bytes size) {
  if (!allocations_.has_room_for(size) ||
      (space == Space::device && size.value > properties_.free_memory)) {
    throw CallError(Error::memory_allocation, "there is no room for " + to_text(size));
  }
  properties_.free_memory -= space == Space::device ? size.value : 0;
  const MemoryKind kind = space == Space::device   ? MemoryKind::device
                          : space == Space::pinned ? MemoryKind::pinned
                                                   : MemoryKind::managed;
  // Any byte may steer a branch, so all are kept in timing mode too. A load takes whole sectors.
  const Count cells = round_up(size, 32_B).value;
  return allocations_.add(size, space,
                          runtime_.allocate<std::byte>(kind, cells, Role::steering).base);
}

void CallServer::free(Pointer first, bool is_for_host) {
  const Allocation* found = allocations_.before(first);
  if (found == nullptr || found->first != first ||
      (first == window::global && device_.image.variable_bytes > 0)) {
    throw CallError(Error::invalid_value, "no allocation starts at its pointer");
  }
  if (is_for_host != (found->space == Space::pinned)) {
    throw CallError(Error::invalid_value, "cudaFreeHost is for pinned memory, and cudaFree is not");
  }
  streams_.synchronize();
  runtime_.free(found->part(first, found->size));
  properties_.free_memory += found->space == Space::device ? found->size.value : 0;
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

void CallServer::advise(const Array<std::byte>& cells, std::uint64_t advice, bool is_gpu_meant) {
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
  const auto grid =
      std::make_shared<Launch>(device_, kernels_.at(index), std::move(parameters), dynamic_shared);
  check_sizes(*grid, Bytes{properties_.shared_memory});
  const Stream queue = streams_.enter(stream);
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
