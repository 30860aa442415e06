#pragma once

#include "tests/platform/runs.h"

#include <fmt/format.h>

#include <map>

namespace laegis::test {

/// Writes the two reports of Nsight Systems for an imagined run. Times are in microseconds.
class TracedProgram {
public:
  /// A call that starts when the last one ended.
  TracedProgram& call(const std::string& name, double duration, int result = 0) {
    start_ = now_;
    now_ += duration;
    calls_.emplace(start_, fmt::format("{:.0f},{:.0f},{},{},{},40,{},20,app\n", start_ * 1e3,
                                       duration * 1e3, name, result, ++correlation_, thread_));
    return *this;
  }
  TracedProgram& compute(double duration) {
    now_ += duration;
    return *this;
  }
  /// Later calls are this thread's, from `time` on.
  TracedProgram& on_thread(int thread, double time) {
    thread_ = thread;
    now_ = time;
    return *this;
  }

  /// Later work is this GPU's.
  TracedProgram& on_gpu(int gpu) {
    gpu_ = gpu;
    return *this;
  }

  /// Each gives the last call GPU work, which starts `delay` after the call does.
  TracedProgram& kernel(double delay, double duration, int stream = 7,
                        const std::string& name = "step(float *, int)") {
    return row(delay, duration, "8,1,1,256,1,1,16,0.000,0.000,,,,", stream, '"' + name + '"');
  }
  TracedProgram& upload(double delay, double duration, double bytes, int stream = 7,
                        const std::string& memory = "Pinned") {
    return transfer(delay, duration, bytes, memory + ",Device", stream, "memcpy Host-to-Device");
  }
  TracedProgram& download(double delay, double duration, double bytes, int stream = 7) {
    return transfer(delay, duration, bytes, "Device,Pinned", stream, "memcpy Device-to-Host");
  }
  TracedProgram& transfer(double delay, double duration, double bytes, const std::string& memories,
                          int stream, const std::string& name) {
    return row(delay, duration,
               fmt::format(",,,,,,,,,{:.3f},{:.3f},{}", bytes / 1e6, bytes / duration, memories),
               stream, "[CUDA " + name + "]");
  }

  double now() const { return now_; }

  std::string api() const {
    return text("Start (ns),Duration (ns),Name,Result,CorrID,Pid,Tid,T-Pri,Thread Name\n", calls_);
  }
  std::string gpu() const {
    return text("Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem "
                "(MB),DymSMem (MB),Bytes (MB),Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,"
                "GreenCtx,Strm,Name\n",
                rows_);
  }

private:
  using Rows = std::multimap<double, std::string>;

  TracedProgram& row(double delay, double duration, const std::string& cells, int stream,
                     const std::string& name) {
    rows_.emplace(start_ + delay, fmt::format("{:.0f},{:.0f},{},{},NVIDIA H100 NVL ({}),1,,{},{}\n",
                                              (start_ + delay) * 1e3, duration * 1e3, correlation_,
                                              cells, gpu_, stream, name));
    return *this;
  }
  static std::string text(std::string header, const Rows& rows) {
    for (const auto& [start, row] : rows) {
      header += row;
    }
    return header;
  }

  double now_ = 0;
  double start_ = 0;
  int correlation_ = 0;
  int thread_ = 40;
  int gpu_ = 0;
  Rows calls_;
  Rows rows_;
};

} // namespace laegis::test
