// blur [SIDE]: a 3 x 3 filter over an image in managed memory.
#include <cstdio>
#include <cstdlib>

__host__ __device__ float blurred(const float* image, int n, int x, int y) {
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += image[(y + dy) * n + x + dx] * ((2 - dx * dx) * (2 - dy * dy) / 16.0F);
    }
  }
  return sum;
}

__global__ void blur(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    out[y * n + x] = blurred(in, n, x, y);
  }
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1024;
  float* in;
  float* out;
  cudaMallocManaged(&in, sizeof(float) * n * n);
  cudaMallocManaged(&out, sizeof(float) * n * n);
  for (int i = 0; i < n * n; ++i) {
    in[i] = i % 251;
  }

  blur<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(in, out, n);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int y = 1; y < n - 1; ++y) {
    for (int x = 1; x < n - 1; ++x) {
      wrong += out[y * n + x] != blurred(in, n, x, y);
    }
  }
  std::printf("%d x %d pixels, %d wrong\n", n, n, wrong);
  return wrong != 0;
}
