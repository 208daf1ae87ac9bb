// Counts the genetic markers in which each pair of cattle differs, and finds each animal's closest kin.
// Slow: The rows of a shared tile are 32 words long, so a warp that reads a column hits one bank.
// Fixed: The rows of that tile are padded by one word.
// Cause: bank-conflicts
#include <random>

#include "examples/planted/planted.cuh"

constexpr int kAnimals = 2048;
constexpr int kWords = 512;
constexpr int kTile = 32;

__global__ void mask_poor_markers(const unsigned* calls, const unsigned* reliable, unsigned* markers) {
  const int i = blockIdx.x * kWords + threadIdx.x;
  markers[i] = calls[i] & reliable[threadIdx.x];
}

template <int kPadding>
__global__ void count_mismatches(const unsigned* markers, int* mismatches) {
  __shared__ unsigned cows[kTile][kTile];
  __shared__ unsigned mates[kTile][kTile + kPadding];  // Culprit.
  const int x = threadIdx.x, y = threadIdx.y;
  int count = 0;
  for (int first = 0; first < kWords; first += kTile) {
    cows[y][x] = markers[(blockIdx.y * kTile + y) * kWords + first + x];
    mates[y][x] = markers[(blockIdx.x * kTile + y) * kWords + first + x];
    __syncthreads();
    for (int w = 0; w < kTile; ++w) {
      count += __popc(cows[y][w] ^ mates[x][w]);  // Culprit.
    }
    __syncthreads();
  }
  mismatches[(blockIdx.y * kTile + y) * kAnimals + blockIdx.x * kTile + x] = count;
}

__global__ void closest_kin(const int* mismatches, int* closest) {
  const int animal = blockIdx.x * blockDim.y + threadIdx.y;
  int least = kWords * 32;
  for (int other = threadIdx.x; other < kAnimals; other += 32) {
    if (other != animal) least = min(least, mismatches[animal * kAnimals + other]);
  }
  least = __reduce_min_sync(~0u, least);
  if (threadIdx.x == 0) closest[animal] = least;
}

unsigned* random_words(std::size_t count, std::mt19937& random) {
  std::vector<unsigned> words(count);
  for (unsigned& word : words) word = random();
  unsigned* copy = on_gpu<unsigned>(count);
  check(cudaMemcpy(copy, words.data(), count * sizeof(unsigned), cudaMemcpyHostToDevice));
  return copy;
}

int main(int argc, char** argv) {
  const auto compare = wants_fixed(argc, argv) ? count_mismatches<1> : count_mismatches<0>;
  std::mt19937 random(3);
  const unsigned* calls = random_words(kAnimals * kWords, random);
  const unsigned* reliable = random_words(kWords, random);
  unsigned* markers = on_gpu<unsigned>(kAnimals * kWords);
  int* mismatches = on_gpu<int>(kAnimals * kAnimals);
  int* closest = on_gpu<int>(kAnimals);

  time_steps(60, [&] {
    mask_poor_markers<<<kAnimals, kWords>>>(calls, reliable, markers);
    compare<<<dim3(kAnimals / kTile, kAnimals / kTile), dim3(kTile, kTile)>>>(markers, mismatches);
    closest_kin<<<kAnimals / 4, dim3(32, 4)>>>(mismatches, closest);
  });

  std::vector<int> result(kAnimals);
  check(cudaMemcpy(result.data(), closest, kAnimals * sizeof(int), cudaMemcpyDeviceToHost));
  long total = 0;
  for (int count : result) total += count;
  std::printf("{\"checksum\": %ld}\n", total);
}
