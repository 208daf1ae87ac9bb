// This program estimates the yield of a wind farm with a Gaussian wake model over many wind directions.
// Slow: Constants without a suffix make the wake formula run in double precision.
// Fixed: The constants and the functions of the formula are in single precision, like its data.
// Cause: fp64-bound
#include "examples/planted/planted.cuh"

constexpr int kTurbines = 256;
constexpr int kWinds = 4096;

// Positions are in rotor diameters.
__global__ void face_the_wind(float2* positions) {
  const int turbine = threadIdx.x;
  const float x = 7.0f * (turbine % 16) + 1.5f * (turbine / 16 % 2), y = 6.0f * (turbine / 16);
  float sine, cosine;
  sincospif(2.0f * (blockIdx.x + 0.37f) / kWinds, &sine, &cosine);
  positions[blockIdx.x * kTurbines + turbine] = {x * cosine + y * sine, y * cosine - x * sine};
}

struct PlainWake {
  __device__ static float deficit(float behind, float aside, float thrust) {
    const auto width = 0.35 + 0.032 * behind;                                 // Culprit.
    const auto centre = 1.0 - sqrt(1.0 - thrust / (8.0 * width * width));     // Culprit.
    return centre * exp(-0.5 * fmin(aside * aside / (width * width), 60.0));  // Culprit.
  }
};

struct SingleWake {
  __device__ static float deficit(float behind, float aside, float thrust) {
    const auto width = 0.35f + 0.032f * behind;
    const auto centre = 1.0f - sqrtf(1.0f - thrust / (8.0f * width * width));
    return centre * expf(-0.5f * fminf(aside * aside / (width * width), 60.0f));
  }
};

template <class Wake>
__global__ void combine_wakes(const float2* positions, float thrust, float* speed_share) {
  __shared__ float2 farm[kTurbines];
  const int at = blockIdx.x * kTurbines + threadIdx.x;
  const float2 own = farm[threadIdx.x] = positions[at];
  __syncthreads();
  float squares = 0;
  for (int other = 0; other < kTurbines; ++other) {
    const float behind = own.x - farm[other].x, aside = fabsf(own.y - farm[other].y) + 1e-3f;
    const float loss = Wake::deficit(fabsf(behind), aside, thrust);  // Culprit.
    squares += behind > 0.5f ? loss * loss : 0.0f;
  }
  speed_share[at] = 1.0f - sqrtf(squares);
}

__global__ void farm_power(const float* speed_share, float free_speed, float* megawatts) {
  const int wind = blockIdx.x;
  float sum = 0;
  for (int turbine = threadIdx.x; turbine < kTurbines; turbine += 32) {
    const float speed = free_speed * speed_share[wind * kTurbines + turbine];
    sum += fminf(8.0f, 0.0058f * speed * speed * speed);
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x == 0) megawatts[wind] = sum;
}

int main(int argc, char** argv) {
  const auto wakes = wants_fixed(argc, argv) ? combine_wakes<SingleWake> : combine_wakes<PlainWake>;
  float2* positions = on_gpu<float2>(kWinds * kTurbines);
  float* speed_share = on_gpu<float>(kWinds * kTurbines);
  float* megawatts = on_gpu<float>(kWinds);

  time_steps(130, [&] {
    face_the_wind<<<kWinds, kTurbines>>>(positions);
    wakes<<<kWinds, kTurbines>>>(positions, 0.78f, speed_share);
    farm_power<<<kWinds, 32>>>(speed_share, 9.5f, megawatts);
  });

  std::vector<float> rose(kWinds);
  check(cudaMemcpy(rose.data(), megawatts, kWinds * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : rose) total += value;
  std::printf("{\"checksum\": %.4f}\n", total / kWinds);
}
