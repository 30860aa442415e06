#include "platform/cuda/toolkit/runtime/link.h"

using namespace laegis::cuda;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return give(stream, call(Call::create_stream, {flags & cudaStreamNonBlocking}));
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  warn("streams' priorities are not modelled");
  return cudaStreamCreateWithFlags(stream, flags);
}
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = *greatest = 0;
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(Call::destroy_stream, {word_of(stream)}).error;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(Call::await_stream, {word_of(stream), 1}).error;
}
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(Call::await_stream, {word_of(stream), 0}).error;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return call(Call::follow_event, {word_of(stream), word_of(event)}).error;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return give(event, call(Call::create_event, {flags & cudaEventDisableTiming}));
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(Call::destroy_event, {word_of(event)}).error;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(Call::record_event, {word_of(event), word_of(stream)}).error;
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(Call::await_event, {word_of(event), 1}).error;
}
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(Call::await_event, {word_of(event), 0}).error;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Answer answer = call(Call::elapsed_time, {word_of(start), word_of(end)});
  if (answer.error == cudaSuccess) {
    const auto picoseconds = static_cast<std::int64_t>(answer.values[0]);
    *milliseconds = static_cast<float>(static_cast<double>(picoseconds) / 1e9);
  }
  return answer.error;
}
