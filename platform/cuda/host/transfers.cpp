#include "platform/cuda/host/transfers.h"

#include "firmware/runtime/untimed.h"
#include "platform/cuda/host/call_error.h"

#include <fmt/format.h>

namespace laegis::cuda {
namespace {

constexpr Bytes most_stood_in{Count{2} << 30};
constexpr Count tile_bytes = 16384;

/// One block of the runtime's own kernel, which copies, or fills if there is no source.
BlockTask move_tile(Block& block, Array<std::byte> to, std::optional<Array<std::byte>> from,
                    std::byte value) {
  const Count first = block.index() * tile_bytes;
  std::vector<std::byte> tile(std::min(tile_bytes, to.size - first), value);
  if (from) {
    block.load(from->slice(first, tile.size()), tile);
    co_await block.wait();
  }
  block.store(to.slice(first, tile.size()), tile);
  co_await block.wait();
}

Kernel moving_kernel(Array<std::byte> to, std::optional<Array<std::byte>> from, std::byte value) {
  constexpr Count threads = 256;
  return {from ? "cudaMemcpy" : "cudaMemset",
          divide_up(to.size, tile_bytes),
          threads,
          [=](Block& block) { return move_tile(block, to, from, value); },
          {to.base, from.value_or(to).base}};
}

bool is_on_host(Space space) { return space == Space::pageable || space == Space::pinned; }

} // namespace

const Allocation& Transfers::allocation_of(Pointer first, Bytes size) const {
  const Allocation* found = allocations_.holding(first, size);
  if (found == nullptr) {
    throw CallError(Error::invalid_value,
                    fmt::format("its {} bytes are not in one allocation: they start {}", size.value,
                                allocations_.describe(first)));
  }
  return *found;
}

Space Transfers::space_of(Pointer first, Bytes size) const {
  return is_global(first) ? allocation_of(first, size).space : Space::pageable;
}

void Transfers::copy(const Copy& copy, std::vector<std::byte>& pageable) {
  const Space to = space_of(copy.to, copy.size);
  const Space from = space_of(copy.from, copy.size);
  if (!is_on_host(to) && !is_on_host(from)) {
    copy_on_gpus(copy);
  } else if (to == Space::device || from == Space::device) {
    copy_over_link(copy, pageable);
  } else {
    if (to == Space::managed || from == Space::managed) {
      runtime_.machine().context.warnings.add(
          "a copy between managed and host memory is modelled as the CPU's own loads and stores, "
          "where CUDA may use a copy engine");
    }
    copy_on_host(copy, pageable);
  }
}

unsigned Transfers::gpu_for(const Allocation& allocation) const {
  return allocation.space == Space::device ? allocation.gpu : runtime_.selected_gpu();
}

// CUDA waits for it only if the host could see the bytes.
void Transfers::copy_on_gpus(const Copy& copy) {
  const Allocation& to = allocation_of(copy.to, copy.size);
  const Allocation& from = allocation_of(copy.from, copy.size);
  const bool has_managed = to.space == Space::managed || from.space == Space::managed;
  if (!has_managed && to.gpu != from.gpu) {
    copy_between_gpus(copy, to.gpu, from.gpu);
    return;
  }
  streams_.queue_on(gpu_for(to.space == Space::device ? to : from), copy.stream,
                    [&](Stream stream) {
                      runtime_.launch(moving_kernel(to.part(copy.to, copy.size),
                                                    from.part(copy.from, copy.size), {}),
                                      stream);
                    });
  if (copy.is_blocking && has_managed) {
    streams_.await_stream(copy.stream, true);
  }
}

// A copy without a stream is in order with all the work of both its devices, and the current one.
void Transfers::copy_between_gpus(const Copy& copy, unsigned to, unsigned from) {
  const unsigned own = runtime_.selected_gpu();
  for (const unsigned gpu : {to, from}) {
    streams_.order_defaults(own, copy.is_blocking ? gpu : own);
  }
  runtime_.copy_async(cells_of(copy.to, copy.size), cells_of(copy.from, copy.size),
                      streams_.enter(copy.stream));
  for (const unsigned gpu : {to, from}) {
    streams_.order_defaults(copy.is_blocking ? gpu : own, own);
  }
}

void Transfers::copy_on_host(const Copy& copy, std::vector<std::byte>& pageable) {
  streams_.await_stream(copy.stream, true);
  const auto move = [&] {
    pageable.resize(copy.size.value);
    if (is_global(copy.from)) {
      runtime_.read(cells_of(copy.from, copy.size), 0, pageable);
    }
    if (is_global(copy.to)) {
      runtime_.write(cells_of(copy.to, copy.size), 0, pageable);
    }
  };
  // The measured region covers it either way: work in flight will extend that later.
  streams_.gpu_is_busy() ? move() : runtime_.measure_on_host(move);
}

void Transfers::copy_over_link(const Copy& copy, std::vector<std::byte>& pageable) {
  const Array<std::byte> to = cells_of(copy.to, copy.size);
  const Array<std::byte> from = cells_of(copy.from, copy.size);
  if (!is_global(copy.from)) {
    stage(from, pageable);
  }
  const bool waits = copy.is_blocking || !is_global(copy.to);
  const Pointer on_gpu = space_of(copy.to, copy.size) == Space::device ? copy.to : copy.from;
  streams_.queue_on(allocation_of(on_gpu, copy.size).gpu, copy.stream, [&](Stream stream) {
    waits ? runtime_.copy(to, from, stream) : runtime_.copy_async(to, from, stream);
  });
  if (!waits) {
    return;
  }
  streams_.await_stream(copy.stream, true);
  if (!is_global(copy.to)) {
    const Untimed already_there{runtime_};
    pageable.resize(copy.size.value);
    runtime_.read(to, 0, pageable);
  }
}

Array<std::byte> Transfers::cells_of(Pointer first, Bytes size) {
  if (is_global(first)) {
    return allocation_of(first, size).part(first, size);
  }
  if (const auto found = stand_ins_.find({first, size}); found != stand_ins_.end()) {
    return found->second;
  }
  const Untimed already_there{runtime_};
  if (stood_in_ > most_stood_in) {
    if (streams_.gpu_is_busy()) {
      runtime_.machine().context.warnings.add(
          "a copy waited for the GPU, since over 2 GiB of pageable buffers had been copied");
    }
    for (const auto& [range, buffer] : std::exchange(stand_ins_, {})) {
      runtime_.free(buffer);
    }
    stood_in_ = {};
  }
  stood_in_ += round_up(size, 64_KiB);
  return stand_ins_[{first, size}] =
             runtime_.allocate<std::byte>(MemoryKind::pageable, size.value, Role::steering);
}

/// A page that has not changed is left alone, as it may have been sealed ahead.
void Transfers::stage(const Array<std::byte>& buffer, ByteView bytes) {
  const Untimed already_there{runtime_};
  std::vector<std::byte> held(page_size.value);
  for (Count first = 0; first < bytes.size(); first += held.size()) {
    held.resize(std::min(page_size.value, bytes.size() - first));
    runtime_.read(buffer, first, held);
    if (std::memcmp(held.data(), &bytes[first], held.size()) != 0) {
      runtime_.write(buffer, first, bytes.subspan(first, held.size()));
    }
  }
}

void Transfers::fill(Pointer to, std::byte value, Bytes size, Handle stream) {
  const Allocation& allocation = allocation_of(to, size);
  if (allocation.space == Space::pinned) {
    streams_.await_stream(stream, true);
    runtime_.fill(allocation.part(to, size), [&](Count) { return value; });
  } else {
    streams_.queue_on(gpu_for(allocation), stream, [&](Stream queue) {
      runtime_.launch(moving_kernel(allocation.part(to, size), std::nullopt, value), queue);
    });
  }
}

} // namespace laegis::cuda
