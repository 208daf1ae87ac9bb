// Routes water down the reaches of an irrigation network with a kinematic wave model. Slow: every reach gets
// its own two tiny launches in each time step. Fixed: each kernel is launched once for all the reaches.
// Cause: launch-bound
#include "examples/planted/planted.cuh"

constexpr int kReaches = 511;
constexpr int kSections = 2048;

struct Reach {
  float *depth, *flow;
  const float* feeder;
  float conveyance, share, seepage;
};

__global__ void flood_canals(float* depth) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  depth[i] = 1.0f + 0.3f * __sinf(0.01f * (i % 6283));
}

__device__ float manning_flow(float depth, float conveyance) {
  return conveyance * depth * cbrtf(depth * depth);
}

__global__ void compute_flow(const Reach* reaches) {
  const Reach reach = reaches[blockIdx.y];
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  reach.flow[s] = manning_flow(reach.depth[s], reach.conveyance);
}

__global__ void update_depth(const Reach* reaches, float release, float dt_over_dx) {
  const Reach reach = reaches[blockIdx.y];
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  float inflow = release;
  if (s > 0) {
    inflow = reach.flow[s - 1];
  } else if (reach.feeder) {
    inflow = reach.share * *reach.feeder;
  }
  reach.depth[s] = fmaxf(reach.depth[s] + dt_over_dx * (inflow - reach.flow[s]) - reach.seepage, 0.0f);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* depth = on_gpu<float>(kReaches * kSections);
  float* flow = on_gpu<float>(kReaches * kSections);
  flood_canals<<<kReaches * kSections / 256, 256>>>(depth);

  // The network is a binary tree, and each reach draws on the last section of its parent.
  std::vector<Reach> layout(kReaches);
  for (int r = 0; r < kReaches; ++r) {
    const float* feeder = r == 0 ? nullptr : flow + ((r - 1) / 2 + 1) * kSections - 1;
    layout[r] = {depth + r * kSections,   flow + r * kSections,  feeder,
                 0.6f + 0.02f * (r % 20), r % 2 ? 0.55f : 0.45f, 1e-4f * (1 + r % 4)};
  }
  Reach* reaches = on_gpu<Reach>(kReaches);
  check(cudaMemcpy(reaches, layout.data(), kReaches * sizeof(Reach), cudaMemcpyHostToDevice));

  const int blocks = kSections / 256;
  const float release = 1.2f, dt_over_dx = 0.25f;
  time_steps(20, [&] {
    if (fixed) {
      compute_flow<<<dim3(blocks, kReaches), 256>>>(reaches);
      update_depth<<<dim3(blocks, kReaches), 256>>>(reaches, release, dt_over_dx);
      return;
    }
    for (int r = 0; r < kReaches; ++r) {
      compute_flow<<<blocks, 256>>>(reaches + r);                       // Culprit.
      update_depth<<<blocks, 256>>>(reaches + r, release, dt_over_dx);  // Culprit.
    }
  });

  std::vector<float> result(kReaches * kSections);
  check(cudaMemcpy(result.data(), depth, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float metres : result) checksum += metres * metres;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
