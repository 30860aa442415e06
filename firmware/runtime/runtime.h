#pragma once

#include "firmware/runtime/driver.h"

#include <algorithm>

namespace laegis {

/// In timing mode only steering arrays hold data: those that addresses or branches depend on.
enum class Role : std::uint8_t { payload, steering };

/// The CUDA-like calls of a workload. Host reads and writes fault as the application's would.
class Runtime {
public:
  Runtime(Machine machine, Driver& driver);

  template <class T>
  Array<T> allocate(Count size, Role role = Role::payload) {
    return {allocate_bytes(Bytes{sizeof(T)} * size), size, real_data_ || role == Role::steering};
  }

  /// Scratch for kernels, which starts out on the GPU and so never faults while there is room.
  template <class T>
  Array<T> allocate_on_gpu(Count size, Role role = Role::payload) {
    const Array<T> array = allocate<T>(size, role);
    populate_on_gpu(array.base, array.bytes());
    return array;
  }

  /// Waits for the kernels first.
  template <class T>
  void free(const Array<T>& array) {
    free_bytes(array.base);
  }

  template <class T>
  void write(const Array<T>& to, Count first, std::type_identity_t<std::span<const T>> from) {
    store(to.at(first), std::as_bytes(from), to.has_data ? Content::bytes : Content::elided);
  }
  template <class T>
  void read(const Array<T>& from, Count first, std::type_identity_t<std::span<T>> into) {
    load(from.at(first), std::as_writable_bytes(into));
  }

  /// Writes `element(i)` to each index. It is not called for an array without data.
  template <class T, class Generator>
  void fill(const Array<T>& array, Generator element) {
    std::array<T, page_size.value / sizeof(T)> chunk{};
    for (Count first = 0; first < array.size; first += chunk.size()) {
      const Count count = std::min<Count>(chunk.size(), array.size - first);
      for (Count i = 0; array.has_data && i < count; ++i) {
        chunk[i] = element(first + i);
      }
      write(array, first, std::span{chunk}.first(count));
    }
  }

  template <class T>
  void advise(const Array<T>& array, Advice advice) {
    driver_.advise(array.base, array.bytes(), advice);
  }

  /// Migrates without faults, beside the kernels already launched and before later ones.
  template <class T>
  void prefetch_async(const Array<T>& array, Processor destination) {
    begin_gpu_work();
    driver_.prefetch(array.base, array.bytes(), destination);
  }

  /// Returns at once; kernels run in order. The first launch or prefetch starts the measured
  /// region.
  void launch(Kernel kernel);
  void synchronize();

  /// A stream of generated input, which depends on `name` and the run's seed.
  RandomStream random(std::string_view name) const;

private:
  void begin_gpu_work();
  VirtAddr allocate_bytes(Bytes size);
  void populate_on_gpu(VirtAddr base, Bytes size);
  void free_bytes(VirtAddr base);
  void store(VirtAddr address, ByteView from, Content content);
  void load(VirtAddr address, ByteSpan into);
  template <class Span, class Attempt>
  void access(VirtAddr address, Span bytes, AccessType type, Attempt attempt);

  Machine machine_;
  Driver& driver_;
  bool real_data_;
  Time allocation_time_;
  Time launch_time_;
  Count& allocated_;
  Count& launches_;
  Time& in_launch_;
  std::optional<Doing> kernels_in_flight_;
};

} // namespace laegis
