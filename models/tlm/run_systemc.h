#pragma once

#include <systemc>

#ifdef __SANITIZE_ADDRESS__
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace laegis {

/// SystemC tells ASan that the main stack is empty, which makes any later exception a false alarm.
inline void show_asan_the_main_stack() {
#ifdef __SANITIZE_ADDRESS__
  static const auto stack = [] {
    std::pair<void*, std::size_t> bounds;
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bounds.first, &bounds.second);
    pthread_attr_destroy(&attributes);
    return bounds;
  }();
  void* frames = nullptr;
  __sanitizer_start_switch_fiber(&frames, stack.first, stack.second);
  __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
#endif
}

/// Runs the simulation until it is paused, nothing is left to happen, or `limit` has passed.
inline void run_systemc(const sc_core::sc_time& limit = sc_core::sc_max_time() -
                                                        sc_core::sc_time_stamp()) {
  try {
    sc_core::sc_start(limit, sc_core::SC_EXIT_ON_STARVATION);
  } catch (...) {
    show_asan_the_main_stack();
    throw; // ASan now sees which frames this unwinds
  }
  show_asan_the_main_stack();
}

} // namespace laegis
