#pragma once

#include "firmware/runtime/workload.h"

namespace laegis::workloads {

/// Arrays of which each GPU has one, and the two ways in which a program can keep them.
class Shards {
public:
  /// Each workload that uses it declares this for itself.
  struct Parameter : Choice {
    explicit Parameter(Model workload)
        : Choice(workload, "workload.memory", {"managed", "device"},
                 "Whether kernels use one another's managed arrays, which prefer their own GPU, or "
                 "the host copies between device arrays.") {}
  };

  Shards(Runtime& runtime, bool is_managed) : runtime_(runtime), is_managed_(is_managed) {
    for (unsigned gpu = 0; !is_managed && gpu < count(); ++gpu) {
      runtime.select_gpu(gpu);
      for (const unsigned peer : {next(gpu), previous(gpu)}) {
        runtime.enable_peer(peer);
      }
    }
  }

  unsigned count() const { return runtime_.gpu_count(); }
  unsigned next(unsigned gpu) const { return (gpu + 1) % count(); }
  unsigned previous(unsigned gpu) const { return (gpu + count() - 1) % count(); }
  bool is_managed() const { return is_managed_; }

  template <class T>
  Array<T> allocate(unsigned gpu, Count size) const {
    runtime_.select_gpu(gpu);
    if (!is_managed_) {
      return runtime_.allocate<T>(MemoryKind::device, size);
    }
    const Array<T> array = runtime_.allocate<T>(size, {Flow::input});
    runtime_.advise(array, Advice::prefer_gpu);
    return array;
  }

  /// Device memory is filled before the measured region, as it is between the steps of a job.
  template <class T, class Generator>
  void fill(unsigned gpu, const Array<T>& array, Generator element) const {
    if (is_managed_) {
      runtime_.fill(array, element);
      return;
    }
    through_host(gpu, array, [&](const Array<T>& host) {
      runtime_.fill(host, element);
      runtime_.copy(array, host);
    });
  }

  template <class T, class Reference>
  void check(Verifier& verifier, std::string_view name, unsigned gpu, const Array<T>& array,
             Reference expected) const {
    if (is_managed_) {
      verifier.check(name, array, expected);
      return;
    }
    through_host(gpu, array, [&](const Array<T>& host) {
      runtime_.copy(host, array);
      verifier.check(name, host, expected);
    });
  }

private:
  template <class T, class Use>
  void through_host(unsigned gpu, const Array<T>& array, Use use) const {
    runtime_.measure(false);
    runtime_.select_gpu(gpu);
    const Array<T> host = runtime_.allocate<T>(MemoryKind::pinned, array.size);
    use(host);
    runtime_.free(host);
    runtime_.measure(true);
  }

  Runtime& runtime_;
  bool is_managed_;
};

} // namespace laegis::workloads
