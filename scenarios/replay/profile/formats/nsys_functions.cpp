#include "scenarios/replay/profile/formats/nsys_functions.h"

#include "models/base/util/text.h"

#include <algorithm>
#include <array>
#include <vector>

namespace laegis::nsys {
namespace {

using enum Function::Kind;

struct Family {
  Function::Kind kind;
  std::vector<std::string_view> beginnings; // of the name after "cuda", "cu" or "hip"
};

// The first match wins.
const std::vector<Family> families{
    {launch,
     {"LaunchKernel", "LaunchCooperativeKernel", "ModuleLaunch", "ExtModuleLaunch", "ExtLaunch"}},
    {graph_launch, {"GraphLaunch"}},
    {transfer, {"Memcpy", "Memset"}},
    {pinned_allocation,
     {"MallocHost", "HostAlloc", "HostMalloc", "HostRegister", "MemAllocHost", "MemHostAlloc",
      "MemHostRegister"}},
    {managed_allocation, {"MallocManaged", "MemAllocManaged"}},
    {device_allocation, {"Malloc", "MemAlloc", "MemCreate", "ArrayCreate", "Array3DCreate"}},
    {release,
     {"Free", "MemFree", "HostFree", "MemRelease", "ArrayDestroy", "HostUnregister",
      "MemHostUnregister"}},
    {device_wait,
     {"DeviceSynchronize", "ThreadSynchronize", "CtxSynchronize", "DeviceReset", "ThreadExit",
      "CtxDestroy"}},
    {stream_wait, {"StreamSynchronize", "StreamQuery"}},
    {event_wait, {"EventSynchronize", "EventQuery"}},
    {event_record, {"EventRecord"}},
    {stream_wait_event, {"StreamWaitEvent"}},
    {begin_capture, {"StreamBeginCapture"}},
    {end_capture, {"StreamEndCapture"}},
    {set_up,
     {"SetDevice", "InitDevice", "CtxCreate", "DevicePrimaryCtxRetain", "StreamCreate",
      "EventCreate", "MemGetInfo"}},
    {query,
     {"Init", "GetDevice", "DeviceGet", "DriverGet", "RuntimeGet", "GetDriver", "GetProcAddress",
      "ModuleGetLoadingMode", "Profiler"}}};

Function::Kind kind_of(std::string_view name) {
  constexpr std::array<std::string_view, 3> prefixes{"cuda", "cu", "hip"};
  const auto* const prefix =
      std::ranges::find_if(prefixes, [&](std::string_view each) { return name.starts_with(each); });
  if (prefix == prefixes.end()) {
    return other;
  }
  name.remove_prefix(prefix->size());
  for (const Family& family : families) {
    if (std::ranges::any_of(family.beginnings, [&](std::string_view each) {
          return name.starts_with(normalised(each));
        })) {
      return family.kind;
    }
  }
  return other;
}

} // namespace

Function::Function(std::string_view traced)
    : name(normalised(traced).starts_with("cu") ? traced.substr(0, traced.find('_')) : traced),
      kind(kind_of(normalised(name))),
      asynchronous(normalised(name).ends_with("async") || kind == other || kind == graph_launch),
      polls(normalised(name).ends_with("query")),
      per_thread_stream(traced.find("_pt") != std::string_view::npos) {}

} // namespace laegis::nsys
