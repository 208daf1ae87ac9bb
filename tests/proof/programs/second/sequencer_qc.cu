// Masks the unreliable bases in a batch of DNA reads and measures the GC content of what is left. Slow: the
// masking kernel loads and stores one byte per thread. Fixed: each thread handles sixteen bytes at once.
// Cause: narrow-accesses
#include <cstdint>

#include "examples/planted/planted.cuh"

constexpr int kBases = 160 << 20;
constexpr int kPhredOffset = 33;

struct alignas(16) Run {
  std::uint8_t at[16];
};

__global__ void simulate_reads(unsigned* bases, unsigned* quality) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = i * 2654435761u;
  h = (h ^ (h >> 15)) * 2246822519u;
  h ^= h >> 13;
  // The constant holds the letters A, C, G and T.
  bases[i] = __byte_perm(0x54474341u, 0, (h >> 6) & 0x3333);
  quality[i] = (h & 0x1f1f1f1fu) + 0x2a2a2a2au;
}

__device__ std::uint8_t call_base(std::uint8_t base, std::uint8_t score, int min_phred) {
  return score >= min_phred + kPhredOffset ? base : 'N';
}

__global__ void mask_reads(const std::uint8_t* bases, const std::uint8_t* quality, std::uint8_t* masked,
                           int min_phred) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint8_t base = bases[i];             // Culprit.
  const std::uint8_t score = quality[i];          // Culprit.
  masked[i] = call_base(base, score, min_phred);  // Culprit.
}

__global__ void mask_runs(const Run* bases, const Run* quality, Run* masked, int min_phred) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Run run = bases[i];
  const Run scores = quality[i];
#pragma unroll
  for (int k = 0; k < 16; ++k) run.at[k] = call_base(run.at[k], scores.at[k], min_phred);
  masked[i] = run;
}

// Of the five letters, only C and G have both low bits set.
__device__ int gc_in(unsigned word) { return __popc(word & (word >> 1) & 0x01010101u); }

__global__ void count_gc(const uint4* masked, unsigned* total) {
  int count = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kBases / 16; i += gridDim.x * blockDim.x) {
    const uint4 words = masked[i];
    count += gc_in(words.x) + gc_in(words.y) + gc_in(words.z) + gc_in(words.w);
  }
  count = __reduce_add_sync(~0u, count);
  if (threadIdx.x % 32 == 0) atomicAdd(total, count);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  auto* bases = on_gpu<std::uint8_t>(kBases);
  auto* quality = on_gpu<std::uint8_t>(kBases);
  auto* masked = on_gpu<std::uint8_t>(kBases);
  auto* gc = on_gpu<unsigned>(1);
  simulate_reads<<<kBases / 4 / 256, 256>>>(reinterpret_cast<unsigned*>(bases),
                                            reinterpret_cast<unsigned*>(quality));

  time_steps(90, [&] {
    check(cudaMemsetAsync(gc, 0, sizeof *gc));
    if (fixed) {
      mask_runs<<<kBases / 16 / 256, 256>>>(reinterpret_cast<Run*>(bases), reinterpret_cast<Run*>(quality),
                                            reinterpret_cast<Run*>(masked), 20);
    } else {
      mask_reads<<<kBases / 256, 256>>>(bases, quality, masked, 20);
    }
    count_gc<<<1056, 256>>>(reinterpret_cast<uint4*>(masked), gc);
  });

  std::printf("{\"checksum\": %u}\n", read_from_gpu(gc));
}
