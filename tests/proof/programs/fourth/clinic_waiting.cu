// This program simulates the queues of eight clinics, each on a stream of its own, to estimate waiting times.
// Slow: Each clinic's total is cleared on the default stream, which makes the other streams take turns.
// Fixed: The total is cleared on the clinic's own stream.
// Cause: serialized-streams
#include "examples/planted/planted.cuh"

constexpr int kReplicas = 2048;
constexpr int kPatients = 6000;
constexpr int kThreads = 128;

struct Clinic {
  float minutes_between_arrivals, minutes_per_visit;
  cudaStream_t stream;
  float *waits, *mean_wait;
};

__device__ float exponential(unsigned& state, float mean) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return -mean * __logf(((state >> 8) + 1) * (1.0f / 16777216));
}

// Each patient goes to whichever of the two doctors is free first.
__global__ void run_queue(float gap, float visit, unsigned seed, float* waits) {
  const int replica = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = (seed * kReplicas + replica + 1) * 2654435761u;
  float sooner = 0, later = 0, waited = 0;
  for (int patient = 0; patient < kPatients; ++patient) {
    waited += sooner;
    const float busy = sooner + exponential(state, visit), elapsed = exponential(state, gap);
    sooner = fmaxf(fminf(busy, later) - elapsed, 0.0f);
    later = fmaxf(fmaxf(busy, later) - elapsed, 0.0f);
  }
  waits[replica] = waited / kPatients;
}

__global__ void average(const float* waits, float* mean_wait) {
  float sum = waits[blockIdx.x * blockDim.x + threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(mean_wait, sum / kReplicas);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::vector<Clinic> clinics;
  for (int i = 0; i < 8; ++i) {
    Clinic clinic{9.0f + 0.5f * i, 14.0f + 0.3f * i, nullptr, on_gpu<float>(kReplicas), on_gpu<float>(1)};
    check(cudaStreamCreate(&clinic.stream));
    clinics.push_back(clinic);
  }

  unsigned seed = 0;
  time_steps(100, [&] {
    for (const auto& [gap, visit, stream, waits, mean_wait] : clinics) {
      if (fixed) {
        check(cudaMemsetAsync(mean_wait, 0, sizeof(float), stream));
      } else {
        check(cudaMemset(mean_wait, 0, sizeof(float)));  // Culprit.
      }
      run_queue<<<kReplicas / kThreads, kThreads, 0, stream>>>(gap, visit, ++seed, waits);  // Culprit.
      average<<<kReplicas / kThreads, kThreads, 0, stream>>>(waits, mean_wait);
    }
  });

  double minutes = 0;
  for (const Clinic& clinic : clinics) minutes += read_from_gpu(clinic.mean_wait);
  std::printf("{\"checksum\": %.5f}\n", minutes);
}
