// This program heats the lining of a kiln and sets the burner from a column of thermocouples.
// Slow: The host reads the thermocouples from the managed field, so its pages migrate back and forth.
// Fixed: The field is in device memory, and the thermocouple values are copied out.
// Cause: page-faults
#include <utility>

#include "examples/planted/planted.cuh"

constexpr int kSide = 2048;
constexpr int kCells = kSide * kSide;
constexpr int kProbes = 64;
constexpr int kProbeGap = kCells / kProbes;
constexpr int kProbeColumn = 6;

__global__ void start_cold(float* field) { field[blockIdx.x * blockDim.x + threadIdx.x] = 290.0f; }

__global__ void fire(float* field, float flame) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  field[row * kSide] = flame * (0.8f + 0.2f * sinpif(float(row) / kSide));  // Culprit.
}

__global__ void conduct(const float* from, float* to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int at = y * kSide + x;
  const float centre = from[at];                                                             // Culprit.
  const float sides = from[at - (x > 0)] + from[at + (x < kSide - 1)];                       // Culprit.
  const float ends = from[y > 0 ? at - kSide : at] + from[y < kSide - 1 ? at + kSide : at];  // Culprit.
  to[at] = centre + (0.15f + 4e-5f * centre) * (sides + ends - 4.0f * centre);               // Culprit.
}

float* managed_field() {
  float* field = nullptr;
  check(cudaMallocManaged(&field, kCells * sizeof(float)));  // Culprit.
  return field;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* field = fixed ? on_gpu<float>(kCells) : managed_field();
  float* scratch = fixed ? on_gpu<float>(kCells) : managed_field();
  float* probes = pinned<float>(kProbes);
  start_cold<<<kCells / 256, 256>>>(field);
  float flame = 900.0f, mean = 0;

  time_steps(50, [&] {
    for (int sweep = 0; sweep < 8; ++sweep) {
      fire<<<kSide / 256, 256>>>(field, flame);
      conduct<<<dim3(kSide / 64, kSide / 4), dim3(64, 4)>>>(field, scratch);
      std::swap(field, scratch);
    }
    if (fixed) {
      check(cudaMemcpy2D(probes, sizeof(float), field + kProbeColumn, kProbeGap * sizeof(float),
                         sizeof(float), kProbes, cudaMemcpyDeviceToHost));
    } else {
      check(cudaDeviceSynchronize());
      for (int i = 0; i < kProbes; ++i) probes[i] = field[i * kProbeGap + kProbeColumn];  // Culprit.
    }
    mean = 0;
    for (int i = 0; i < kProbes; ++i) mean += probes[i] / kProbes;
    flame = std::clamp(flame + 0.05f * (1000.0f - mean), 600.0f, 1700.0f);
  });
  std::printf("{\"checksum\": %.4f}\n", mean + flame);
}
