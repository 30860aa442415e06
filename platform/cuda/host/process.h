#pragma once

#include "models/base/util/bytes.h"
#include "platform/cuda/host/descriptor.h"

#include <functional>

namespace laegis::cuda {

/// The program's host code, in a process of its own that never outlives this one.
class Process {
public:
  using Printer = std::function<void(std::string_view)>;
  struct Ending {
    int code;   // of exit
    int signal; // or 0
  };

  /// It may compute for `patience` of the host's time without a word; the run then stalls.
  Process(std::vector<std::string> words, int view, Time patience, Printer print);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// False if it has ended. All that it printed before it sent these bytes is passed on first.
  bool receive(ByteSpan into);
  void send(ByteView head, ByteView body);
  Ending wait();

private:
  void pass_on_output();
  /// Until the descriptor can be read.
  void await(int descriptor);

  Descriptor calls_;
  Descriptor output_;
  pid_t child_ = 0;
  Time patience_;
  Printer print_;
};

} // namespace laegis::cuda
