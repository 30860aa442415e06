#define STEP 2
#include "each_file.cuh"

__device__ int twice(int value) { return 2 * value; }

int other_counter() { return advanced_counter(); }
