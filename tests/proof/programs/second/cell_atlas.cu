// Scores the cells of a single-cell experiment for a gene signature, after normalising their counts. Slow:
// each thread walks along its own row of the matrix, so a warp's loads are far apart. Fixed: a warp shares
// each row.
// Cause: uncoalesced
#include "examples/planted/planted.cuh"

struct Matrix {
  float* values;
  int cells, genes;
  __device__ float* row(int cell) const { return values + static_cast<size_t>(cell) * genes; }
};

__global__ void draw_counts(Matrix counts) {
  const int cell = blockIdx.x;
  for (int g = threadIdx.x; g < counts.genes; g += blockDim.x) {
    unsigned h = cell * 0x9e3779b1u + g * 0x85ebca77u;
    h = (h ^ (h >> 15)) * 0x2c1b3c6du;
    counts.row(cell)[g] = (h >> 30) ? 0.0f : 1.0f + (h >> 12) % (3 + cell % 17);
  }
}

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(~0u, value, offset);
  return value;
}

__global__ void library_sizes(Matrix counts, float* sizes) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= counts.cells) return;
  const float* row = counts.row(cell);
  float total = 0;
  for (int g = 0; g < counts.genes; ++g) total += row[g];  // Culprit.
  sizes[cell] = total;
}

__global__ void library_sizes_v2(Matrix counts, float* sizes) {
  const int cell = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (cell >= counts.cells) return;
  const float* row = counts.row(cell);
  float total = 0;
#pragma unroll 4
  for (int g = lane; g < counts.genes; g += 32) total += row[g];
  total = warp_sum(total);
  if (lane == 0) sizes[cell] = total;
}

// The signature's genes are the first columns of the matrix.
__global__ void score_signature(Matrix counts, const float* sizes, const float* weights, int markers,
                                float* scores) {
  const int cell = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (cell >= counts.cells) return;
  const float scale = 1e4f / fmaxf(sizes[cell], 1.0f);
  float score = 0;
#pragma unroll 4
  for (int g = lane; g < markers; g += 32) score += weights[g] * __logf(1.0f + scale * counts.row(cell)[g]);
  score = warp_sum(score);
  if (lane == 0) scores[cell] = score;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const int cells = 240'000, genes = 800, markers = 256;
  const Matrix counts{on_gpu<float>(static_cast<size_t>(cells) * genes), cells, genes};
  float* sizes = on_gpu<float>(cells);
  float* scores = on_gpu<float>(cells);
  float* weights = on_gpu<float>(markers);
  std::vector<float> signature(markers);
  for (int g = 0; g < markers; ++g) signature[g] = 1.0f / (4 + g);
  check(cudaMemcpy(weights, signature.data(), markers * sizeof(float), cudaMemcpyHostToDevice));
  draw_counts<<<cells, 128>>>(counts);

  time_steps(36, [&] {
    if (fixed) {
      library_sizes_v2<<<(cells + 7) / 8, 256>>>(counts, sizes);
    } else {
      library_sizes<<<(cells + 255) / 256, 256>>>(counts, sizes);
    }
    score_signature<<<(cells + 7) / 8, 256>>>(counts, sizes, weights, markers, scores);
  });

  std::vector<float> result(cells);
  check(cudaMemcpy(result.data(), scores, cells * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float score : result) checksum += score;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
