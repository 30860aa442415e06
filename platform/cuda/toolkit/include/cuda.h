// Of the driver API, only what programs of the runtime API call to start.
#pragma once

#include <cuda_runtime.h>

#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

typedef enum { CUDA_SUCCESS } CUresult;

static inline CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }
