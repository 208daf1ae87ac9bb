// Levels the 16-bit voltage samples of a radio array, antenna by antenna, and clips bursts of interference.
// Slow: the samples are loaded and stored two bytes at a time. Fixed: eight samples move in each access.
// Cause: narrow-accesses
#include <cstdint>

#include "examples/planted/planted.cuh"

constexpr int kAntennas = 192, kSamples = 1 << 19, kProbe = 8192;
constexpr int kClip = 3000;

struct Calibration {
  int offset, gain_q8;
  __device__ int16_t operator()(int sample) const {
    return max(-kClip, min(kClip, ((sample - offset) * gain_q8) >> 8));
  }
};

struct alignas(16) Packet {
  int16_t sample[8];
};

__global__ void digitise(short2* voltages) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, antenna = i / (kSamples / 2);
  unsigned bits = i * 2654435761u;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
  const int range = 600 + 11 * antenna, bias = int(antenna % 40) - range / 2;
  voltages[i] = make_short2(int(bits >> 16) % range + bias, int(bits & 0xffff) % range + bias);
}

// The start of each recording gives its mean and its spread.
__global__ void calibrate(const Packet* voltages, Calibration* calibration) {
  __shared__ int2 warps[8];
  int sum = 0, magnitude = 0;
  for (int i = threadIdx.x; i < kProbe / 8; i += 256) {
    const Packet packet = voltages[blockIdx.x * (kSamples / 8) + i];
    for (int s : packet.sample) sum += s, magnitude += abs(s);
  }
  const int2 mine{__reduce_add_sync(~0u, sum), __reduce_add_sync(~0u, magnitude)};
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = mine;
  __syncthreads();
  if (threadIdx.x != 0) return;
  sum = magnitude = 0;
  for (int2 w : warps) sum += w.x, magnitude += w.y;
  calibration[blockIdx.x] = {sum / kProbe, 256 * 1600 / max(magnitude / kProbe, 16)};
}

__global__ void equalise(const int16_t* voltages, const Calibration* calibration, int16_t* levelled) {
  const Calibration apply = calibration[blockIdx.y];
  const size_t base = size_t(blockIdx.y) * kSamples;
  for (int t = blockIdx.x * blockDim.x + threadIdx.x; t < kSamples; t += gridDim.x * blockDim.x) {
    const int16_t raw = voltages[base + t];  // Culprit.
    levelled[base + t] = apply(raw);         // Culprit.
  }
}

__global__ void equalise_v2(const Packet* voltages, const Calibration* calibration, Packet* levelled) {
  const Calibration apply = calibration[blockIdx.y];
  const size_t base = size_t(blockIdx.y) * (kSamples / 8);
  for (int t = blockIdx.x * blockDim.x + threadIdx.x; t < kSamples / 8; t += gridDim.x * blockDim.x) {
    Packet packet = voltages[base + t];
    for (int16_t& s : packet.sample) s = apply(s);
    levelled[base + t] = packet;
  }
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr size_t total = size_t(kAntennas) * kSamples;
  int16_t *voltages = on_gpu<int16_t>(total), *levelled = on_gpu<int16_t>(total);
  auto* calibration = on_gpu<Calibration>(kAntennas);
  const auto* packets = reinterpret_cast<const Packet*>(voltages);
  digitise<<<total / 2 / 256, 256>>>(reinterpret_cast<short2*>(voltages));
  const dim3 grid(128, kAntennas);
  time_steps(250, [&] {
    calibrate<<<kAntennas, 256>>>(packets, calibration);
    if (fixed) {
      equalise_v2<<<grid, 256>>>(packets, calibration, reinterpret_cast<Packet*>(levelled));
    } else {
      equalise<<<grid, 256>>>(voltages, calibration, levelled);
    }
  });
  std::vector<int16_t> last(kSamples);
  check(cudaMemcpy(last.data(), levelled + total - kSamples, kSamples * sizeof(int16_t),
                   cudaMemcpyDeviceToHost));
  long power = 0;
  for (int s : last) power += s * s;
  std::printf("{\"checksum\": %ld}\n", power);
}
