// Applies position reports to a table of taxis and finds the shortest wait at each of several ranks.
// Slow: The table is managed memory that the host and the GPU touch in turn, so its pages keep migrating.
// Fixed: The host keeps the table in pinned memory and copies it to the GPU in one piece.
// Cause: page-faults
#include <random>

#include "examples/planted/planted.cuh"

constexpr int kTaxis = 1 << 20;
constexpr int kReports = 4000;
constexpr int kRanks = 16;

struct alignas(16) Taxi {
  float x, y, speed, busy_minutes;
};

__global__ void arrival_times(const Taxi* taxis, float* minutes) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const Taxi taxi = taxis[t];  // Culprit.
  const float pace = 60.0f / taxi.speed;
  for (int r = 0; r < kRanks; ++r) {
    const float km = fabsf(taxi.x - (5.0f + 10.0f * (r % 4))) + fabsf(taxi.y - (5.0f + 10.0f * (r / 4)));
    minutes[r * kTaxis + t] = taxi.busy_minutes + km * pace;
  }
}

// Positive floats are ordered as their bits are, so an integer minimum will do.
__global__ void shortest_waits(const float* minutes, unsigned* wait_bits) {
  float least = 1e9f;
  for (int t = blockIdx.x * blockDim.x + threadIdx.x; t < kTaxis; t += gridDim.x * blockDim.x) {
    least = fminf(least, minutes[blockIdx.y * kTaxis + t]);
  }
  const unsigned bits = __reduce_min_sync(~0u, __float_as_uint(least));
  if (threadIdx.x % 32 == 0) atomicMin(&wait_bits[blockIdx.y], bits);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Taxi* table = nullptr;
  Taxi* gpu_table = nullptr;
  if (fixed) {
    table = pinned<Taxi>(kTaxis);
    gpu_table = on_gpu<Taxi>(kTaxis);
  } else {
    check(cudaMallocManaged(&table, kTaxis * sizeof(Taxi)));  // Culprit.
    gpu_table = table;
  }
  std::minstd_rand random(8);
  std::uniform_real_distribution<float> unit(0.0f, 1.0f);
  const auto next_report = [&] {
    return Taxi{40 * unit(random), 40 * unit(random), 15 + 30 * unit(random), 20 * unit(random)};
  };
  std::generate_n(table, kTaxis, next_report);
  float* minutes = on_gpu<float>(kRanks * kTaxis);
  unsigned* wait_bits = on_gpu<unsigned>(kRanks);

  double waited = 0;
  time_steps(30, [&] {
    for (int r = 0; r < kReports; ++r) table[random() % kTaxis] = next_report();  // Culprit.
    if (fixed) check(cudaMemcpyAsync(gpu_table, table, kTaxis * sizeof(Taxi), cudaMemcpyHostToDevice));
    arrival_times<<<kTaxis / 256, 256>>>(gpu_table, minutes);  // Culprit.
    check(cudaMemsetAsync(wait_bits, 0xff, kRanks * sizeof(unsigned)));
    shortest_waits<<<dim3(64, kRanks), 256>>>(minutes, wait_bits);
    float waits[kRanks];
    check(cudaMemcpy(waits, wait_bits, sizeof waits, cudaMemcpyDeviceToHost));
    for (float wait : waits) waited += wait;
  });

  std::printf("{\"checksum\": %.6f}\n", waited);
}
