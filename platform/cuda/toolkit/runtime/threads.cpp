#include "platform/cuda/toolkit/runtime/link.h"

#include <dlfcn.h>
#include <pthread.h>

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*body)(void*), void* argument) noexcept {
  static const auto create = [] {
    laegis::cuda::warn("the program starts threads, but they share one simulated core: their waits "
                       "and sleeps take turns, timed waits expire at once, and runs may differ");
    return reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  }();
  return create(thread, attributes, body, argument);
}
