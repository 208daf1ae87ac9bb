// Simulates a year of eight hydroelectric reservoirs under random inflows, each in a stream of its own.
// Slow: Each total is cleared in the default stream, which makes the reservoirs wait for one another.
// Fixed: Each total is cleared in its reservoir's stream.
// Cause: serialized-streams
#include <array>

#include "examples/planted/planted.cuh"

constexpr int kYears = 2048;
constexpr int kHours = 8760;
constexpr int kThreads = 128;

struct Reservoir {
  float capacity;
  float mean_inflow;
  float* energy;
  float* total;
  cudaStream_t stream;
};

__global__ void operate(float capacity, float mean_inflow, unsigned seed, float* energy) {
  const int year = blockIdx.x * kThreads + threadIdx.x;
  unsigned state = (seed * kYears + year) * 2654435761u;
  const float per_volume = 1.0f / capacity;
  float volume = 0.6f * capacity, inflow = mean_inflow, generated = 0;
  for (int hour = 0; hour < kHours; ++hour) {
    state = state * 1664525u + 1013904223u;
    inflow += 0.02f * (mean_inflow * (state >> 8) / 8388608.0f - inflow);
    const float head = sqrtf(volume * per_volume);
    const float release = fminf(1.3f * mean_inflow * head, volume);
    volume = fminf(volume + inflow - release, capacity);
    generated += 0.9f * release * head;
  }
  energy[year] = generated;
}

__global__ void average_years(const float* energy, float* total) {
  float sum = energy[blockIdx.x * kThreads + threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum / kYears);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::array<Reservoir, 8> reservoirs;
  float size = 1.0f;
  for (Reservoir& r : reservoirs) {
    r = {900.0f * size, 0.4f + 0.3f * size, on_gpu<float>(kYears), on_gpu<float>(1), nullptr};
    check(cudaStreamCreate(&r.stream));
    size *= 1.3f;
  }

  unsigned seed = 0;
  time_steps(50, [&] {
    for (const Reservoir& r : reservoirs) {
      if (fixed) {
        check(cudaMemsetAsync(r.total, 0, sizeof(float), r.stream));
      } else {
        check(cudaMemset(r.total, 0, sizeof(float)));  // Culprit.
      }
      constexpr int kGrid = kYears / kThreads;
      operate<<<kGrid, kThreads, 0, r.stream>>>(r.capacity, r.mean_inflow, ++seed, r.energy);  // Culprit.
      average_years<<<kGrid, kThreads, 0, r.stream>>>(r.energy, r.total);
    }
  });

  double system = 0;
  for (const Reservoir& r : reservoirs) system += read_from_gpu(r.total);
  std::printf("{\"checksum\": %.4f}\n", system);
}
