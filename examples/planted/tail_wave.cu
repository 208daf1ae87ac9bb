// Takes square roots by Newton's method, with a large block for each batch. Slow: one block more than the
// GPU holds at once, so that a second wave runs nearly empty. Fixed: the same work in many small blocks.
#include <cmath>

#include "planted.cuh"

constexpr int kBatch = 16384;
constexpr int kRounds = 512;

__global__ void square_roots(float* roots, int per_block) {
  for (int i = threadIdx.x; i < per_block; i += blockDim.x) {
    const int index = blockIdx.x * per_block + i;
    const float square = 1 + static_cast<float>(index % 4);
    float inverse = 0.5F;
    for (int round = 0; round < kRounds; ++round) inverse *= 1.5F - 0.5F * square * inverse * inverse;
    roots[index] = square * inverse;
  }
}

int main(int argc, char** argv) {
  const int per_block = wants_fixed(argc, argv) ? 1024 : kBatch;
  int processors = 0;
  int resident = 0;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, square_roots, 1024, 0));
  const int count = (processors * resident + 1) * kBatch;
  float* roots = on_gpu<float>(count);
  time_steps(10, [&] { square_roots<<<count / per_block, 1024>>>(roots, per_block); });
  require(std::abs(read_from_gpu(roots + count - 1) - 2) < 1e-5F, "the root of 4");
}
