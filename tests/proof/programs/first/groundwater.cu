// Simulates the water table of an aquifer in managed memory, with wells that pump from it every day.
// Slow: the host applies the wells, so pages of the grid move to the host and back in every step.
// Fixed: a kernel applies them, and the grid stays on the GPU.
// Cause: page-faults
#include "examples/planted/planted.cuh"

constexpr int kSide = 3072, kCells = kSide * kSide, kWells = 120;
constexpr float kInitialHead = 50.0f, kPumpLevel = 20.0f;

struct Well {
  int cell;
  float rate;
  __host__ __device__ float drawn_down(float head, float demand) const {
    return head - demand * rate * fmaxf(head - kPumpLevel, 0.0f);
  }
};

__global__ void survey_aquifer(float* head, float* conductivity) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  head[y * kSide + x] = kInitialHead;
  conductivity[y * kSide + x] = 0.12f + 0.08f * __sinf(0.01f * x) * __cosf(0.013f * y);
}

// No water crosses the edge of the grid.
__global__ void seep(const float* __restrict__ head, const float* __restrict__ conductivity,
                     float* __restrict__ next) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = y * kSide + x;
  const float h = head[i], k = conductivity[i];
  const auto inflow = [&](int j) { return 0.5f * (k + conductivity[j]) * (head[j] - h); };
  next[i] = h + inflow(x > 0 ? i - 1 : i) + inflow(x < kSide - 1 ? i + 1 : i) +
            inflow(y > 0 ? i - kSide : i) + inflow(y < kSide - 1 ? i + kSide : i);
}

void pump_wells(float* head, const std::vector<Well>& wells, float demand) {
  check(cudaDeviceSynchronize());
  for (const Well& well : wells) head[well.cell] = well.drawn_down(head[well.cell], demand);  // Culprit.
}

__global__ void pump(float* head, const Well* wells, float demand) {
  if (threadIdx.x >= kWells) return;
  const Well well = wells[threadIdx.x];
  head[well.cell] = well.drawn_down(head[well.cell], demand);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* head = nullptr;
  check(cudaMallocManaged(&head, kCells * sizeof(float)));  // Culprit.
  float *scratch = on_gpu<float>(kCells), *conductivity = on_gpu<float>(kCells);
  std::vector<Well> wells;
  for (int w = 0; w < kWells; ++w)
    wells.push_back({(30 + 25 * w) * kSide + (w * 977 + 40) % kSide, 0.1f + 0.02f * (w % 9)});
  Well* gpu_wells = on_gpu<Well>(kWells);
  check(cudaMemcpy(gpu_wells, wells.data(), kWells * sizeof(Well), cudaMemcpyHostToDevice));
  const dim3 block(64, 4), grid(kSide / 64, kSide / 4);
  survey_aquifer<<<grid, block>>>(head, conductivity);
  int day = 0;
  time_steps(10, [&] {
    const float demand = day++ % 7 < 5 ? 1.0f : 0.6f;
    if (fixed) {
      pump<<<1, 128>>>(head, gpu_wells, demand);
    } else {
      pump_wells(head, wells, demand);
    }
    for (int pass = 0; pass < 6; ++pass) {
      seep<<<grid, block>>>(head, conductivity, scratch);  // Culprit.
      seep<<<grid, block>>>(scratch, conductivity, head);
    }
  });
  double drawdown = 0;
  for (const Well& well : wells) drawdown += kInitialHead - read_from_gpu(head + well.cell);
  std::printf("{\"checksum\": %.9g}\n", drawdown);
}
