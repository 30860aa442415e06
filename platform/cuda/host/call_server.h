#pragma once

#include "platform/cuda/host/host_view.h"
#include "platform/cuda/host/transfers.h"
#include "platform/cuda/simt/launch.h"

#include <deque>

namespace laegis::cuda {

/// Does on the platform what the program's CUDA runtime asks.
class CallServer {
public:
  struct Settings {
    KernelTiming timing;
    Count instruction_limit;
    Properties properties; // of the SMs
  };

  CallServer(Runtime& runtime, const Image& image,
             const std::function<Settings(const Config&)>& settings_of,
             const std::function<void(std::string_view)>& print);

  int view_descriptor() const { return view_.descriptor(); }
  /// `bytes` has what follows the request, and gets what follows the reply.
  Reply serve(const Request& request, std::vector<std::byte>& bytes);
  /// Where host code touched memory that it may not, if it has.
  const std::string& stray_access() const { return stray_access_; }

private:
  using Values = std::array<std::uint64_t, 2>;
  struct Gpu {
    Device device;
    Properties properties;
    Pointer variables = 0; // as host code points to its device variables
  };

  Gpu& selected() { return gpus_[runtime_.selected_gpu()]; }

  Values dispatch(const Request& request, std::vector<std::byte>& bytes);
  Values serve_streams(const Request& request);
  bool touch(Pointer pointer, bool is_write);
  Values find_kernel(std::vector<std::byte>& bytes) const;
  Values find_variable(std::string_view symbol);
  Pointer allocate(Space space, Bytes size);
  void free(Pointer first, bool is_for_host);
  Array<std::byte> managed_cells(Pointer first, Bytes size) const;
  void advise(const Array<std::byte>& cells, std::uint64_t advice, std::uint64_t processor);
  void prefetch(const Array<std::byte>& cells, std::uint64_t processor, Handle stream);
  void allow_peer(unsigned peer, bool is_allowed);
  void launch(Count index, Bytes dynamic_shared, Handle stream, std::vector<std::byte> parameters);
  void load_variables();

  Runtime& runtime_;
  const Image& image_;
  Allocations allocations_;
  HostView view_;
  StreamOrder streams_;
  Transfers transfers_;
  std::deque<Gpu> gpus_;
  std::vector<DecodedKernel> kernels_;
  /// The last launch that each allocation was given to, until it ends.
  std::map<Pointer, std::weak_ptr<Launch>> users_;
  std::string stray_access_;
};

} // namespace laegis::cuda
