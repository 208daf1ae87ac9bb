// Matches sequenced cells to a reference atlas by the Manhattan distance between their expression profiles.
// Slow: the lanes of a warp read down a column of a shared tile that is 32 floats wide, all in one bank.
// Fixed: the rows of that tile are padded.
// Cause: bank-conflicts
#include "examples/planted/planted.cuh"

constexpr int kCells = 2048, kAtlas = 4096, kGenes = 256;
constexpr int kTile = 32, kRows = 4, kPerThread = kTile / kRows;

__global__ void sequence(float* counts, unsigned seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = i + seed;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  counts[i] = x >> 30 ? (x >> 8) % 200 : 0;
}

__global__ void log_transform(const float* counts, float* profiles) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  profiles[i] = log1pf(counts[i]);
}

template <int kPitch>
__global__ void profile_distances(const float* __restrict__ cells, const float* __restrict__ atlas,
                                  float* __restrict__ distances) {
  __shared__ float query[kTile][kTile];
  __shared__ float reference[kTile][kPitch];  // Culprit.
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int first_cell = blockIdx.y * kTile, first_reference = blockIdx.x * kTile;
  float sums[kPerThread] = {};
  for (int first_gene = 0; first_gene < kGenes; first_gene += kTile) {
    for (int j = 0; j < kPerThread; ++j) {
      const int row = ty * kPerThread + j;
      query[row][tx] = cells[(first_cell + row) * kGenes + first_gene + tx];
      reference[row][tx] = atlas[(first_reference + row) * kGenes + first_gene + tx];
    }
    __syncthreads();
#pragma unroll 8
    for (int gene = 0; gene < kTile; ++gene) {
      const float level = reference[tx][gene];  // Culprit.
      for (int j = 0; j < kPerThread; ++j) sums[j] += fabsf(query[ty * kPerThread + j][gene] - level);
    }
    __syncthreads();
  }
  for (int j = 0; j < kPerThread; ++j)
    distances[(first_cell + ty * kPerThread + j) * kAtlas + first_reference + tx] = sums[j];
}

struct Match {
  float distance;
  int reference;
};

// A warp searches the distances of one cell.
__global__ void closest(const float* __restrict__ distances, Match* matches) {
  const int cell = blockIdx.x * blockDim.y + threadIdx.y;
  Match best{3e38f, -1};
#pragma unroll 16
  for (int first = 0; first < kAtlas; first += 32) {
    const int r = first + threadIdx.x;
    const float distance = distances[cell * kAtlas + r];
    if (distance < best.distance) best = {distance, r};
  }
  for (int mask = 16; mask > 0; mask /= 2) {
    const Match other{__shfl_xor_sync(~0u, best.distance, mask), __shfl_xor_sync(~0u, best.reference, mask)};
    if (other.distance < best.distance) best = other;
  }
  if (threadIdx.x == 0) matches[cell] = best;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float *counts = on_gpu<float>(kCells * kGenes), *cells = on_gpu<float>(kCells * kGenes);
  float *atlas = on_gpu<float>(kAtlas * kGenes), *distances = on_gpu<float>(kCells * kAtlas);
  Match* matches = on_gpu<Match>(kCells);
  sequence<<<kCells, kGenes>>>(counts, 1u << 28);
  sequence<<<kAtlas, kGenes>>>(atlas, 1);
  log_transform<<<kAtlas, kGenes>>>(atlas, atlas);
  const dim3 grid(kAtlas / kTile, kCells / kTile), block(kTile, kRows);
  time_steps(120, [&] {
    log_transform<<<kCells, kGenes>>>(counts, cells);
    if (fixed) {
      profile_distances<kTile + 1><<<grid, block>>>(cells, atlas, distances);
    } else {
      profile_distances<kTile><<<grid, block>>>(cells, atlas, distances);
    }
    closest<<<kCells / kRows, block>>>(distances, matches);
  });
  std::vector<Match> result(kCells);
  check(cudaMemcpy(result.data(), matches, kCells * sizeof(Match), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (const Match& match : result) sum += match.distance + 0.1 * match.reference;
  std::printf("{\"checksum\": %.9g}\n", sum);
}
