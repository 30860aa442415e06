// Parts of CUDA that the simulator lacks. Using one is an error that names it.
#pragma once

#define __LAEGIS_LACKING_TYPE(name, what)                                                          \
  struct __LAEGIS_LACKS(what) name {}
#define __LAEGIS_LACKING_CALL(name, what)                                                          \
  template <class... Given, class... Arguments>                                                    \
  __host__ __device__ cudaError_t name(Arguments&&...) __LAEGIS_LACKS(what)

#define __managed__ __LAEGIS_LACKS("__managed__ variables; use cudaMallocManaged")

template <class T, int dimensions = 1, int mode = 0>
__LAEGIS_LACKING_TYPE(texture, "textures");
__LAEGIS_LACKING_TYPE(cudaTextureObject_t, "textures");
__LAEGIS_LACKING_TYPE(cudaSurfaceObject_t, "textures");
__LAEGIS_LACKING_TYPE(cudaArray, "textures");
__LAEGIS_LACKING_TYPE(cudaArray_t, "textures");
__LAEGIS_LACKING_TYPE(cudaChannelFormatDesc, "textures");
__LAEGIS_LACKING_TYPE(cudaResourceDesc, "textures");
__LAEGIS_LACKING_TYPE(cudaTextureDesc, "textures");
__LAEGIS_LACKING_TYPE(cudaGraph_t, "CUDA graphs");
__LAEGIS_LACKING_TYPE(cudaGraphExec_t, "CUDA graphs");

__LAEGIS_LACKING_CALL(cudaBindTexture, "textures");
__LAEGIS_LACKING_CALL(cudaCreateChannelDesc, "textures");
__LAEGIS_LACKING_CALL(cudaCreateTextureObject, "textures");
__LAEGIS_LACKING_CALL(tex1Dfetch, "textures");
__LAEGIS_LACKING_CALL(tex1D, "textures");
__LAEGIS_LACKING_CALL(tex2D, "textures");
__LAEGIS_LACKING_CALL(tex3D, "textures");
__LAEGIS_LACKING_CALL(cudaStreamBeginCapture, "CUDA graphs");
__LAEGIS_LACKING_CALL(cudaLaunchHostFunc, "host callbacks");
__LAEGIS_LACKING_CALL(cudaStreamAddCallback, "host callbacks");
__LAEGIS_LACKING_CALL(cudaLaunchCooperativeKernel, "cooperative launches");
__LAEGIS_LACKING_CALL(cudaHostGetDevicePointer, "mapped host memory");
__LAEGIS_LACKING_CALL(cudaMallocAsync, "memory pools");
