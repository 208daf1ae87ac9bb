// Compares the descriptor of a photographed whale fluke with a catalogue and shortlists the nearest.
// Slow: Each thread walks along its own catalogue row, so a warp reads from 32 rows at once.
// Fixed: A warp reads one row together.
// Cause: uncoalesced
#include "examples/planted/planted.cuh"

namespace {

constexpr int kPhotos = 1 << 19;
constexpr int kFeatures = 256;
constexpr int kQueries = 8;
constexpr int kBlock = 256;

__global__ void make_descriptors(float* values, unsigned seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = i * 747796405u + seed;
  h = ((h >> ((h >> 28) + 4)) ^ h) * 277803737u;
  values[i] = (h >> 8) / 16777216.0f;
}

__global__ void distances_by_thread(const float* catalogue, const float* query, float* distance) {
  const int photo = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int f = 0; f < kFeatures; ++f) {
    const float gap = catalogue[photo * kFeatures + f] - query[f];  // Culprit.
    sum += gap * gap;
  }
  distance[photo] = sum;
}

__global__ void distances_by_warp(const float* catalogue, const float* query, float* distance) {
  const int photo = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  float sum = 0;
  for (int f = 0; f < kFeatures; f += 32) {
    const float gap = catalogue[photo * kFeatures + f + lane] - query[f + lane];
    sum += gap * gap;
  }
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (lane == 0) distance[photo] = sum;
}

__global__ void shortlist(const float* distance, float* nearest) {
  __shared__ float best[kBlock];
  best[threadIdx.x] = distance[blockIdx.x * kBlock + threadIdx.x];
  for (unsigned half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) best[threadIdx.x] = fminf(best[threadIdx.x], best[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) nearest[blockIdx.x] = best[0];
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* catalogue = on_gpu<float>(kPhotos * kFeatures);
  float* queries = on_gpu<float>(kQueries * kFeatures);
  float* distance = on_gpu<float>(kPhotos);
  float* nearest = on_gpu<float>(kPhotos / kBlock);
  make_descriptors<<<kPhotos, kFeatures>>>(catalogue, 5);
  make_descriptors<<<kQueries, kFeatures>>>(queries, 123456789);

  int sighting = 0;
  time_steps(250, [&] {
    const float* query = queries + sighting++ % kQueries * kFeatures;
    if (fixed) {
      distances_by_warp<<<kPhotos * 32 / kBlock, kBlock>>>(catalogue, query, distance);
    } else {
      distances_by_thread<<<kPhotos / kBlock, kBlock>>>(catalogue, query, distance);
    }
    shortlist<<<kPhotos / kBlock, kBlock>>>(distance, nearest);
  });

  std::vector<float> candidates(kPhotos / kBlock);
  check(cudaMemcpy(candidates.data(), nearest, candidates.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float d : candidates) total += d;
  std::printf("{\"checksum\": %.4f}\n", total);
}
