#pragma once

#include "firmware/runtime/allocator.h"
#include "firmware/runtime/driver.h"
#include "firmware/runtime/owned_memory.h"

#include <algorithm>
#include <set>

namespace laegis {

/// The CUDA-like calls of a workload. Host reads and writes fault as the application's would.
class Runtime {
public:
  Runtime(Machine machine, Driver& driver);

  /// The host cannot touch device memory, nor a kernel pinned or pageable memory.
  template <class T>
  Array<T> allocate(MemoryKind memory_kind, Count size, Role role = Role::payload) {
    return {allocate_bytes(Bytes{sizeof(T)} * size, memory_kind), size,
            real_data_ || role == Role::steering};
  }
  /// Managed memory.
  template <class T>
  Array<T> allocate(Count size, ArrayUsage use = {}) {
    const Layout layout = allocator_->lay_out(Bytes{sizeof(T)}, use);
    return {allocate_managed(size, layout), size, real_data_ || use.role == Role::steering,
            layout.stride};
  }
  template <class T>
  Array<T> allocate(Count size, Role role) {
    return allocate<T>(size, ArrayUsage{.role = role});
  }

  /// Managed scratch for kernels, which starts out on the GPU and so never faults while there is
  /// room.
  template <class T>
  Array<T> allocate_on_gpu(Count size, ArrayUsage use = {Flow::output}) {
    const Array<T> array = allocate<T>(size, use);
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
    store({to.at(first), Bytes{sizeof(T)}, to.stride}, std::as_bytes(from),
          to.has_data ? Content::bytes : Content::elided);
  }
  template <class T>
  void read(const Array<T>& from, Count first, std::type_identity_t<std::span<T>> into) {
    load({from.at(first), Bytes{sizeof(T)}, from.stride}, std::as_writable_bytes(into));
  }

  /// As an out-of-order core does, these start at `at` and do not wait. They return when they end.
  template <class T>
  [[nodiscard]] Time start_write(const Array<T>& to, Count index, const T& element, Time at) {
    return start_store(to.at(index), std::as_bytes(std::span{&element, 1}),
                       to.has_data ? Content::bytes : Content::elided, at);
  }
  template <class T>
  [[nodiscard]] Time start_read(const Array<T>& from, Count index, T& element, Time at) {
    return start_load(from.at(index), std::as_writable_bytes(std::span{&element, 1}), at);
  }

  /// Writes `element(i)` to each index. It is not called for an array without data.
  template <class T, class Generator>
  void fill(const Array<T>& array, Generator element) {
    std::array<T, elements_per_chunk<T>> chunk{};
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

  /// Migrates without faults, beside the kernels already launched and before later ones in
  /// the stream, and in the default stream.
  template <class T>
  void prefetch_async(const Array<T>& array, Processor destination, Stream stream = {}) {
    begin_gpu_work(Stream{});
    driver_.prefetch(array.base, array.bytes(), destination);
    if (stream.index != 0) {
      streams().follow_prefetches(stream);
    }
  }

  unsigned gpu_count() const { return machine_.gpu_count(); }
  /// As cudaSetDevice: device memory, new streams, the default stream, and `Processor::gpu` and
  /// `Advice::prefer_gpu` are then this GPU's.
  void select_gpu(unsigned gpu);
  unsigned selected_gpu() const { return selected_; }
  /// Lets the selected GPU's kernels use the peer's device memory, and copies between the two take
  /// their link. Returns false if they have none.
  bool enable_peer(unsigned peer);
  bool has_peer_link();

  /// Between host and device memory, or two GPUs', of equal sizes. Waits for the stream, and then
  /// for the copy.
  template <class T>
  void copy(const Array<T>& to, const Array<T>& from, Stream stream = {}) {
    copy_bytes({to.base, to.bytes()}, {from.base, from.bytes()}, stream, true);
  }
  /// Returns early where CUDA's does: always for pinned memory without CC, and for most uploads.
  template <class T>
  void copy_async(const Array<T>& to, const Array<T>& from, Stream stream = {}) {
    copy_bytes({to.base, to.bytes()}, {from.base, from.bytes()}, stream, false);
  }
  /// Returns at once. The first launch, copy or prefetch starts the measured region.
  void launch(Kernel kernel, Stream stream = {});

  Stream create_stream() { return {++streams_created_[selected_], selected_}; }
  Event record(Stream stream = {});
  /// Holds up the stream's later work until the event.
  void stream_wait_event(Stream stream, Event event);
  void follow(Stream stream, Event event) { stream_wait_event(stream, event); } // its name in 0.1
  /// Each of these extends the measured region, once nothing else is in flight.
  void synchronize();
  void synchronize(Stream stream);
  void synchronize(Event event);

  /// While this is off, GPU work neither starts nor extends the measured region. Synchronises.
  void measure(bool on);
  /// Tenants start their measured work together, so the first such call waits for the others'. A
  /// workload that reads the clock before it calls this first.
  void await_other_tenants();
  /// For a workload of the CPU's: `body` starts or extends the measured region, as a kernel does.
  void measure_on_host(const std::function<void()>& body);
  /// The application computes on the CPU.
  void work(Time duration);
  Time now() const { return machine_.hal.now(); }
  void report(Figure figure) { machine_.context.figures.push_back(std::move(figure)); }

  // For workloads that replay a recording.
  void depends_on(Path file) { machine_.context.inputs.push_back(std::move(file)); }
  /// The next launch, copy or record takes this much more host time, or less if it is negative.
  void lengthen_next_call(Time extra) { extra_ += extra; }
  /// Holds up the stream as the kernel would, but is no launch and takes no time of the host's.
  void hold(Stream stream, Kernel kernel);
  /// Counts as a copy, but moves nothing. It waits for `stream`, if given, and then takes
  /// `duration`.
  void stand_in_for_copy(Bytes size, Time duration, std::optional<Stream> stream);
  /// As if the application had written this host memory and then left it, but in no time.
  template <class T>
  void assume_rewritten(const Array<T>& array) {
    streams().forget_contents(array.base, array.bytes());
  }

  // For workloads that stand for a whole program.
  /// Opens the driver's explicit path now, if it has one, and not within the first call to use it.
  void create_context() { driver_.streams(); }
  Machine machine() const { return machine_; }

  // For the platform.
  void set_start_signal(std::function<void()> await) { await_start_ = std::move(await); }
  Time measured_time() const { return measured_until_ - measured_from_.value_or(Time{}); }
  Count gpus_used() const { return used_gpus_.size(); }

  /// A stream of generated input, which depends on `name` and the run's seed.
  RandomStream random(std::string_view name) const;

private:
  struct Extent {
    VirtAddr first;
    Bytes size;
  };

  struct DeviceMemory {
    Bytes size;
    unsigned gpu;
  };

  struct Elements {
    VirtAddr first;
    Bytes size;
    Bytes stride;
  };

  Streams& streams();
  void begin_gpu_work(std::optional<Stream> stream = {});
  void end_gpu_work_if_idle();
  void load_module_of(const Kernel& kernel, unsigned gpu);
  GpuGroup& group_with(unsigned gpu);
  void copy_bytes(Extent to, Extent from, Stream stream, bool blocking);
  void note_copy(Bytes size, Time start, bool blocking);
  VirtAddr allocate_bytes(Bytes size, MemoryKind memory_kind);
  VirtAddr allocate_managed(Count size, const Layout& layout);
  void preload();
  void populate_on_gpu(VirtAddr base, Bytes size);
  void free_bytes(VirtAddr base);
  void store(Elements to, ByteView from, Content content);
  void load(Elements from, ByteSpan into);
  Time start_store(VirtAddr to, ByteView from, Content content, Time at);
  Time start_load(VirtAddr from, ByteSpan into, Time at);
  template <class Span, class Attempt>
  void access(VirtAddr address, Span bytes, AccessType type, Attempt attempt);

  Machine machine_;
  Driver& driver_;
  OwnedMemory module_buffers_{machine_.hal};
  std::unique_ptr<Allocator> allocator_;
  bool real_data_;
  Time allocation_time_;
  Time launch_time_;
  Bytes allocated_;
  Count& launches_;
  Time& in_launch_;
  Count& copies_;
  Count& bytes_copied_;
  Time& in_copy_;
  std::optional<ScopedActivity> gpu_work_in_flight_;
  std::optional<ScopedStage> unmeasured_;
  std::set<std::pair<unsigned, std::string>> loaded_kernels_; // on each GPU
  std::map<VirtAddr, Bytes> managed_;
  std::map<VirtAddr, DeviceMemory> owners_;
  std::map<unsigned, Count> streams_created_; // on each GPU
  unsigned selected_ = 0;
  bool has_selected_ = false;
  std::set<unsigned> used_gpus_; // in measured work
  std::function<void()> await_start_;
  std::optional<Time> measured_from_;
  Time measured_until_{};
  Time extra_{};
};

} // namespace laegis
