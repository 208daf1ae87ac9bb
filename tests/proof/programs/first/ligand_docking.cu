// Scores poses of a drug molecule against the atoms of a protein, and keeps the best energy of each search.
// Slow: there is one block for each of the 20 poses, so most of the GPU is idle.
// Fixed: the protein is split into slices, with a block for each pose and slice.
// Cause: small-grid
#include "examples/planted/planted.cuh"

constexpr int kPoses = 20, kLigand = 48, kProtein = 96 * 1024, kBlock = 512, kMostSlices = 96;

struct alignas(16) Atom {
  float x, y, z, charge;
};

__global__ void build_protein(Atom* atoms) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float jitter = 0.4f * __sinf(i % 97);
  atoms[i] = {2.1f * (i % 48 - 24) + jitter, 2.1f * (i / 48 % 64 - 32) - jitter, 2.1f * (i / 3072) + 6.0f,
              0.1f * (i % 7 - 2)};
}

// The ligand is a helix, turned and shifted differently in each pose.
__global__ void place_ligand(Atom* poses, int round) {
  const int a = threadIdx.x, pose = blockIdx.x;
  float s, c;
  sincospif(0.23f * a + 0.1f * pose + 0.07f * round, &s, &c);
  poses[pose * kLigand + a] = {0.4f * a - pose, 2.0f * c + 0.05f * round, 2.0f * s, -0.05f * (a % 5)};
}

// This is a soft Lennard-Jones term with a screened Coulomb term.
__device__ float pair_energy(Atom a, Atom b) {
  const float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  const float inverse = __fdividef(1.0f, dx * dx + dy * dy + dz * dz + 1.0f);
  const float ratio = 11.0f * inverse, sixth = ratio * ratio * ratio;
  return 0.4f * sixth * (sixth - 1.0f) + 83.0f * a.charge * b.charge * inverse;
}

__device__ float warp_total(float value) {
  for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(~0u, value, mask);
  return value;
}

template <int kSlices>
__global__ void interaction_energy(const Atom* __restrict__ poses, const Atom* __restrict__ protein,
                                   float* partial) {
  __shared__ Atom ligand[kLigand];
  __shared__ float warps[kBlock / 32];
  if (threadIdx.x < kLigand) ligand[threadIdx.x] = poses[blockIdx.x * kLigand + threadIdx.x];
  __syncthreads();
  float energy = 0.0f;
  for (int i = blockIdx.y * kBlock + threadIdx.x; i < kProtein; i += kSlices * kBlock) {
    const Atom atom = protein[i];
    float sum = 0.0f;
#pragma unroll 8
    for (int a = 0; a < kLigand; ++a) sum += pair_energy(ligand[a], atom);
    energy += sum;
  }
  energy = warp_total(energy);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = energy;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  energy = warp_total(threadIdx.x < kBlock / 32 ? warps[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) partial[blockIdx.x * kSlices + blockIdx.y] = energy;
}

__global__ void keep_best(const float* partial, int slices, float* best) {
  float energy = 0.0f;
  for (int s = threadIdx.x; s < slices; s += 32) energy += partial[blockIdx.x * slices + s];
  energy = warp_total(energy);
  if (threadIdx.x == 0) best[blockIdx.x] = fminf(best[blockIdx.x], energy);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Atom *protein = on_gpu<Atom>(kProtein), *poses = on_gpu<Atom>(kPoses * kLigand);
  float *partial = on_gpu<float>(kPoses * kMostSlices), *best = on_gpu<float>(kPoses);
  build_protein<<<kProtein / 256, 256>>>(protein);
  int round = 0;
  time_steps(160, [&] {
    place_ligand<<<kPoses, kLigand>>>(poses, round++);
    if (fixed) {
      interaction_energy<kMostSlices><<<dim3(kPoses, kMostSlices), kBlock>>>(poses, protein, partial);
    } else {
      interaction_energy<1><<<kPoses, kBlock>>>(poses, protein, partial);  // Culprit.
    }
    keep_best<<<kPoses, 32>>>(partial, fixed ? kMostSlices : 1, best);
  });
  double sum = 0;
  for (int pose = 0; pose < kPoses; ++pose) sum -= read_from_gpu(best + pose);
  std::printf("{\"checksum\": %.9g}\n", sum);
}
