// Finds the frames of a wildlife camera burst in which something moved.
// Slow: The difference kernel loads and stores one byte for each thread.
// Fixed: Each thread loads and stores sixteen bytes at once.
// Cause: narrow-accesses
#include <cstdint>

#include "examples/planted/planted.cuh"

constexpr int kWidth = 2048;
constexpr int kHeight = 1024;
constexpr int kPixels = kWidth * kHeight;
constexpr int kFrames = 64;
constexpr int kBytes = kFrames * kPixels;
constexpr int kWatchedRows = 16;

__global__ void render_scene(uint8_t* pixels, unsigned seed, int animal_size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = i % kWidth, y = i / kWidth % kHeight, frame = i / kPixels;
  unsigned noise = (i + seed) * 2654435761u;
  noise = (noise ^ (noise >> 15)) * 2246822519u;
  const bool animal = abs(x - 30 * frame) < animal_size && abs(y - kHeight / 2) < animal_size;
  pixels[i] = (animal ? 190 : 60 + (x + y) % 40) + (noise >> 28);
}

__global__ void difference(const uint8_t* frames, const uint8_t* reference, uint8_t* change) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  change[i] = abs(frames[i] - reference[i]);  // Culprit.
}

__global__ void difference_wide(const uint4* frames, const uint4* reference, uint4* change) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint4 a = frames[i], b = reference[i];
  change[i] = make_uint4(__vabsdiffu4(a.x, b.x), __vabsdiffu4(a.y, b.y), __vabsdiffu4(a.z, b.z),
                         __vabsdiffu4(a.w, b.w));
}

// A few rows are enough to trigger on, because any animal of interest crosses one of them.
__global__ void tripwires(const uchar4* change, int* crossings) {
  const int row = blockIdx.y * kHeight + blockIdx.x * (kHeight / kWatchedRows);
  const uchar4 c = change[row * (kWidth / 4) + threadIdx.x];
  const int moved = __syncthreads_count(c.x + c.y + c.z + c.w > 120);
  if (threadIdx.x == 0) crossings[blockIdx.y * kWatchedRows + blockIdx.x] = moved;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  uint8_t* frames = on_gpu<uint8_t>(kBytes);
  uint8_t* reference = on_gpu<uint8_t>(kBytes);
  uint8_t* change = on_gpu<uint8_t>(kBytes);
  int* crossings = on_gpu<int>(kFrames * kWatchedRows);
  render_scene<<<kBytes / 256, 256>>>(frames, 1, 150);
  render_scene<<<kBytes / 256, 256>>>(reference, 977, 0);

  time_steps(600, [&] {
    if (fixed) {
      difference_wide<<<kBytes / 16 / 256, 256>>>(reinterpret_cast<const uint4*>(frames),
                                                  reinterpret_cast<const uint4*>(reference),
                                                  reinterpret_cast<uint4*>(change));
    } else {
      difference<<<kBytes / 256, 256>>>(frames, reference, change);
    }
    tripwires<<<dim3(kWatchedRows, kFrames), kWidth / 4>>>(reinterpret_cast<uchar4*>(change), crossings);
  });

  std::vector<int> found(kFrames * kWatchedRows);
  check(cudaMemcpy(found.data(), crossings, found.size() * sizeof(int), cudaMemcpyDeviceToHost));
  long total = 0;
  for (int count : found) total += count;
  std::printf("{\"checksum\": %ld}\n", total);
}
