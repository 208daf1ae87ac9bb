// This program compares the frames of car park cameras with their empty scenes and counts changed pixels.
// Slow: Each thread of the comparison loads and stores single bytes.
// Fixed: Each thread loads and stores sixteen bytes at a time.
// Cause: narrow-accesses
#include "examples/planted/planted.cuh"

constexpr int kCameras = 128;
constexpr int kFramePixels = 2048 * 1024;
constexpr int kPixels = kCameras * kFramePixels;
constexpr int kThreshold = 24;

struct alignas(16) Run {
  unsigned char pixel[16];
};

__global__ void render(unsigned* words, unsigned seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned bits = (i + seed) * 2654435761u;
  words[i] = 0x50505050u + ((bits ^ bits >> 13) * 2246822519u & 0x3f3f3f3fu);
}

__device__ unsigned char differs(int seen, int empty) { return abs(seen - empty) > kThreshold; }

__global__ void compare(const unsigned char* frames, const unsigned char* scenes, unsigned char* changed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  changed[i] = differs(frames[i], scenes[i]);  // Culprit.
}

__global__ void compare_runs(const Run* frames, const Run* scenes, Run* changed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Run frame = frames[i], scene = scenes[i];
  Run result;
#pragma unroll
  for (int k = 0; k < 16; ++k) result.pixel[k] = differs(frame.pixel[k], scene.pixel[k]);
  changed[i] = result;
}

__global__ void count_changes(const uint4* changed, unsigned* counts) {
  const uint4* frame = changed + blockIdx.y * (kFramePixels / 16);
  unsigned count = 0;
#pragma unroll 4
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kFramePixels / 16; i += gridDim.x * blockDim.x) {
    const uint4 flags = frame[i];
    count += __popc(flags.x | flags.y << 1 | flags.z << 2 | flags.w << 3);
  }
  count = __reduce_add_sync(~0u, count);
  if (threadIdx.x % 32 == 0) atomicAdd(&counts[blockIdx.y], count);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Run* frames = on_gpu<Run>(kPixels / 16);
  Run* scenes = on_gpu<Run>(kPixels / 16);
  Run* changed = on_gpu<Run>(kPixels / 16);
  unsigned* counts = on_gpu<unsigned>(kCameras);
  render<<<kPixels / 4 / 256, 256>>>(reinterpret_cast<unsigned*>(frames), 1);
  render<<<kPixels / 4 / 256, 256>>>(reinterpret_cast<unsigned*>(scenes), 987654321);
  const auto bytes = [](Run* runs) { return reinterpret_cast<unsigned char*>(runs); };

  time_steps(220, [&] {
    if (fixed) {
      compare_runs<<<kPixels / 16 / 256, 256>>>(frames, scenes, changed);
    } else {
      compare<<<kPixels / 256, 256>>>(bytes(frames), bytes(scenes), bytes(changed));
    }
    check(cudaMemsetAsync(counts, 0, kCameras * sizeof(unsigned)));
    count_changes<<<dim3(16, kCameras), 256>>>(reinterpret_cast<uint4*>(changed), counts);
  });

  unsigned results[kCameras];
  check(cudaMemcpy(results, counts, sizeof results, cudaMemcpyDeviceToHost));
  double total = 0;
  for (const unsigned count : results) total += count;
  std::printf("{\"checksum\": %.1f}\n", total);
}
