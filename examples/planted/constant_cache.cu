// Passes values through a substitution table several times. Slow: the table is in constant memory, which
// serves a warp one address at a time. Fixed: it is in global memory.
#include "planted.cuh"

constexpr int kCount = 1 << 24;
constexpr int kEntries = 256;
constexpr int kRounds = 32;

__constant__ int constant_table[kEntries];
__device__ int global_table[kEntries];

template <bool Constant>
__global__ void substitute(int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = i % kEntries;
  for (int round = 0; round < kRounds; ++round)
    value = Constant ? constant_table[value] : global_table[value];
  values[i] = value;
}

int main(int argc, char** argv) {
  const auto kernel = wants_fixed(argc, argv) ? substitute<false> : substitute<true>;
  int table[kEntries];
  for (int i = 0; i < kEntries; ++i) table[i] = (i + 1) % kEntries;
  check(cudaMemcpyToSymbol(constant_table, table, sizeof table));
  check(cudaMemcpyToSymbol(global_table, table, sizeof table));
  int* values = on_gpu<int>(kCount);
  time_steps(10, [&] { kernel<<<kCount / 256, 256>>>(values); });
  require(read_from_gpu(values + kCount - 1) == kRounds - 1, "the last value");
}
