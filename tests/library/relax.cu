// Uses each part of a spec that a library must run: a chain, swaps, scratch, a constant, a struct and a
// variable.
__constant__ float weights[2];
__device__ int calls_so_far = 10;

// The vector lies where only the compiler's layout puts it.
struct Step {
  unsigned char sign;
  float2 offsets;
  const float* from;
  int count;
};

__global__ void relax(float* to, Step step, int* steps_taken) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) ++*steps_taken;
  if (i >= step.count) return;
  const float value = weights[0] * step.from[i] + weights[1] + step.offsets.x + step.offsets.y;
  to[i] = step.sign != 0 ? -value : value;
}

__global__ void report(int* counts, const int* steps_taken, const float* state) {
  counts[0] = *steps_taken;
  counts[1] = ++calls_so_far;
  counts[2] = static_cast<int>(reinterpret_cast<unsigned long long>(state) % 16);
}
