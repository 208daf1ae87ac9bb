// Simulates the cells of six battery racks through a duty cycle, each rack in its own stream. Slow: the
// hottest-cell reading is cleared in the legacy default stream, which makes every rack wait for the one
// before. Fixed: it is cleared in the rack's own stream.
// Cause: serialized-streams
#include "examples/planted/planted.cuh"

constexpr int kRacks = 6;
constexpr int kCells = 22 * 256;
constexpr int kTicks = 5000;

struct alignas(16) Cell {
  float charge, polarisation, celsius, ohms;
};

struct Rack {
  Cell* cells;
  int* hottest_millidegrees;
  float peak_amps;
  cudaStream_t stream;
};

__global__ void commission(Cell* cells, int rack) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cells[i] = {0.6f, 0.0f, 25.0f, 0.02f + 1e-5f * ((i * 37 + rack * 101) % 800)};
}

__device__ float resistance(const Cell& cell) {
  const float arrhenius = __expf(__fdividef(2500.0f, cell.celsius + 273.15f) - 8.385f);
  return cell.ohms * arrhenius * (1.3f - 0.5f * cell.charge);
}

__global__ void run_duty_cycle(Cell* cells, float peak_amps, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Cell cell = cells[i];
  for (int tick = 0; tick < kTicks; ++tick) {
    const float amps = peak_amps * __sinf(tick * (6.2831853f / kTicks));
    const float drop = amps * resistance(cell);
    cell.charge -= amps * dt * (1.0f / 18000.0f);
    cell.polarisation += dt * 0.05f * (0.5f * drop - cell.polarisation);
    cell.celsius += dt * 0.02f * (amps * (drop + cell.polarisation) - 0.2f * (cell.celsius - 25.0f));
  }
  cells[i] = cell;
}

__global__ void find_hottest(const Cell* cells, int* hottest) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int warmest = __reduce_max_sync(~0u, __float2int_rn(1000.0f * cells[i].celsius));
  if (threadIdx.x % 32 == 0) atomicMax(hottest, warmest);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::vector<Rack> racks(kRacks);
  for (int r = 0; r < kRacks; ++r) {
    racks[r] = {on_gpu<Cell>(kCells), on_gpu<int>(1), 8.0f + r, nullptr};
    check(cudaStreamCreate(&racks[r].stream));
    commission<<<kCells / 256, 256, 0, racks[r].stream>>>(racks[r].cells, r);
  }

  time_steps(30, [&] {
    for (const Rack& rack : racks) {
      if (fixed) {
        check(cudaMemsetAsync(rack.hottest_millidegrees, 0, sizeof(int), rack.stream));
      } else {
        check(cudaMemsetAsync(rack.hottest_millidegrees, 0, sizeof(int)));  // Culprit.
      }
      run_duty_cycle<<<kCells / 256, 256, 0, rack.stream>>>(rack.cells, rack.peak_amps, 0.1f);
      find_hottest<<<kCells / 256, 256, 0, rack.stream>>>(rack.cells, rack.hottest_millidegrees);
    }
  });

  double checksum = 0;
  for (const Rack& rack : racks) checksum += read_from_gpu(rack.hottest_millidegrees) / 1000.0 - 25.0;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
