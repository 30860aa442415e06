#pragma once

#include "models/abi/array.h"
#include "models/abi/fault_entry.h"

#include <coroutine>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace laegis {

/// What an atomic does to one element of memory.
using AtomicOp = void (*)(std::byte* element, const std::byte* operand);
using Combine = AtomicOp; // its name in 0.1

/// One request of a thread block: `rows` pieces of memory, packed one after another in `buffer`.
struct Access {
  AccessType type;
  VirtAddr base;
  Bytes row_size;
  Count rows;
  Bytes pitch;
  const std::uint32_t* indices; // if set, row i is at base + indices[i] * pitch
  std::byte* buffer;            // null if the data is elided
  AtomicOp combine = nullptr;
  bool padded = false; // each row is one element, and nothing else shares its 16-byte blocks

  VirtAddr row(Count i) const { return base + pitch * (indices != nullptr ? indices[i] : i); }
};

using Indices = std::span<const std::uint32_t>;

/// A thread block's view of its SM. It issues accesses, which are in flight together, and then
/// awaits them all: `block.load(a, x); block.load(b, y); co_await block.wait();`.
/// Buffers and indices must live until then.
class Block {
public:
  Count index() const { return index_; }

  /// Declares arithmetic that the block does before its next accesses.
  void compute(Count operations) { operations_ += operations; }
  /// Declares time in which it keeps its place on the SM and does nothing.
  void pause(Time duration) { pause_ += duration; }

  template <class T>
  void load(const Region<T>& from, std::type_identity_t<std::span<T>> into) {
    issue(AccessType::read, from, nullptr, into);
  }
  template <class T>
  void store(const Region<T>& to, std::type_identity_t<std::span<const T>> from) {
    issue(AccessType::write, to, nullptr, from);
  }
  template <class T>
  void gather(const Array<T>& from, Indices indices, std::type_identity_t<std::span<T>> into) {
    issue(AccessType::read, from.tile(0, 1, indices.size(), 1), indices.data(), into);
  }
  template <class T>
  void scatter(const Array<T>& to, Indices indices, std::type_identity_t<std::span<const T>> from) {
    issue(AccessType::write, to.tile(0, 1, indices.size(), 1), indices.data(), from);
  }
  /// Replaces each element by `Operation{}(element, operand)`, which must not depend on order.
  template <class Operation, class T>
  void atomic(const Array<T>& to, Indices indices,
              std::type_identity_t<std::span<const T>> operands) {
    issue(AccessType::atomic, to.tile(0, 1, indices.size(), 1), indices.data(), operands);
    accesses_.back().combine = [](std::byte* element, const std::byte* operand) {
      T left;
      T right;
      std::memcpy(&left, element, sizeof left);
      std::memcpy(&right, operand, sizeof right);
      left = Operation{}(left, right);
      std::memcpy(element, &left, sizeof left);
    };
  }

  [[nodiscard]] static std::suspend_always wait() { return {}; }

  // The SM's side.
  void start(Count index) { index_ = index; }
  Count take_operations() { return std::exchange(operations_, 0); }
  Time take_pause() { return std::exchange(pause_, {}); }
  std::vector<Access>& accesses() { return accesses_; }

private:
  template <class T, class Element>
  void issue(AccessType type, const Region<T>& region, const std::uint32_t* indices,
             std::span<Element> buffer) {
    if (region.width * region.height > buffer.size()) {
      refuse_small_buffer(region.first);
    }
    // Only loads write to the buffer, and theirs is not const.
    auto* bytes = const_cast<std::byte*>(std::as_bytes(buffer).data());
    const Bytes element{sizeof(T)};
    accesses_.push_back({type, region.first, element * region.width, region.height,
                         region.stride * region.pitch, indices, region.has_data ? bytes : nullptr});
    if (region.stride != element) [[unlikely]] {
      spread_last_access(element, region.stride);
    }
  }

  void spread_last_access(Bytes element, Bytes stride);

  [[noreturn]] static void refuse_small_buffer(VirtAddr address);

  Count index_ = 0;
  Count operations_ = 0;
  Time pause_{};
  std::vector<Access> accesses_;
};

/// The coroutine of one thread block.
class BlockTask {
public:
  struct promise_type { // NOLINT(readability-identifier-naming): the language's name
    static void* operator new(std::size_t size); // from a pool
    static void operator delete(void* frame, std::size_t size);

    BlockTask get_return_object() {
      return BlockTask{std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  BlockTask() = default;
  void resume() const { frame_handle().resume(); }
  bool done() const { return frame_handle().done(); }
  /// Only for the SM to prefetch.
  const void* frame() const { return frame_.get(); }

private:
  struct Destroy {
    void operator()(void* frame) const { std::coroutine_handle<>::from_address(frame).destroy(); }
  };

  explicit BlockTask(std::coroutine_handle<> handle) : frame_(handle.address()) {}
  std::coroutine_handle<> frame_handle() const {
    return std::coroutine_handle<>::from_address(frame_.get());
  }

  std::unique_ptr<void, Destroy> frame_;
};

struct Kernel {
  std::string name;
  Count blocks;
  Count threads_per_block;
  std::function<BlockTask(Block&)> body;
  /// Its pointer arguments, which a driver may take as a hint.
  std::vector<VirtAddr> arguments{};
  /// Of a block. It limits how many are resident.
  Bytes shared_memory{};
  /// For a replay: what to add to the SMs' launch latency, or take from it, and the earliest start.
  Time added_latency{};
  Time not_before{};
};

struct StartedKernel {
  Count handle = 0; // launches count from 1
  std::string name;
  std::vector<VirtAddr> arguments;
};

/// Kernels are native code, so they do not travel: a LAUNCH command names one by its handle.
class KernelTable {
public:
  Count add(Kernel kernel);
  /// Empty for an unknown handle.
  std::span<const VirtAddr> arguments_of(Count handle) const;
  /// Each handle is launched once.
  Kernel take(Count handle);
  const StartedKernel& last_started() const { return last_started_; }

private:
  std::map<Count, Kernel> kernels_;
  Count last_handle_ = 0;
  StartedKernel last_started_;
};

} // namespace laegis
