// Poses a skeleton and deforms a film character's dense mesh with it. Slow: the launch reserves shared
// memory for the largest rig allowed, so only one small block fits on each SM. Fixed: it reserves what this
// rig needs.
// Cause: low-occupancy
#include "examples/planted/planted.cuh"

constexpr int kMaxBones = 4096;
constexpr int kThreads = 128;
constexpr int kVerticesPerBlock = 1024;

struct Bone {
  float4 x, y, z;
};

struct Mesh {
  float4 *rest, *weights, *posed;
  ushort4* joints;
  int vertices;
};

__global__ void build_mesh(Mesh mesh, int bones) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= mesh.vertices) return;
  const float along = static_cast<float>(v) / mesh.vertices, angle = 0.0061f * (v % 1024);
  const int bone = min(static_cast<int>(along * (bones - 3)), bones - 4);
  const float t = along * (bones - 3) - bone;
  mesh.rest[v] = {0.3f * __cosf(angle), 0.3f * __sinf(angle), 2.0f * along, 1.0f};
  mesh.weights[v] = {0.2f * (1 - t), 0.5f - 0.2f * t, 0.3f + 0.2f * t, 0.2f * t};
  mesh.joints[v] = make_ushort4(bone, bone + 1, bone + 2, bone + 3);
}

__global__ void pose_skeleton(Bone* skeleton, int bones, float seconds) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b >= bones) return;
  const float twist = 0.5f * __sinf(seconds + 0.1f * b), c = __cosf(twist), s = __sinf(twist);
  skeleton[b] = {{c, -s, 0, 0.01f * b}, {s, c, 0, 0.1f * twist}, {0, 0, 1, 0}};
}

__device__ float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

__device__ void blend(float4& sum, const Bone& bone, float4 point, float weight) {
  sum.x += weight * dot(bone.x, point);
  sum.y += weight * dot(bone.y, point);
  sum.z += weight * dot(bone.z, point);
}

__global__ void skin_mesh(Mesh mesh, const Bone* skeleton, int bones) {
  extern __shared__ Bone palette[];
  for (int b = threadIdx.x; b < bones; b += blockDim.x) palette[b] = skeleton[b];
  __syncthreads();
  const int begin = blockIdx.x * kVerticesPerBlock, end = min(begin + kVerticesPerBlock, mesh.vertices);
  for (int v = begin + threadIdx.x; v < end; v += blockDim.x) {
    const float4 point = mesh.rest[v], weight = mesh.weights[v];
    const ushort4 joint = mesh.joints[v];
    float4 sum{0, 0, 0, 1};
    blend(sum, palette[joint.x], point, weight.x);
    blend(sum, palette[joint.y], point, weight.y);
    blend(sum, palette[joint.z], point, weight.z);
    blend(sum, palette[joint.w], point, weight.w);
    mesh.posed[v] = sum;
  }
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const int n = 9'000'000, bones = 72;
  const Mesh mesh{on_gpu<float4>(n), on_gpu<float4>(n), on_gpu<float4>(n), on_gpu<ushort4>(n), n};
  Bone* skeleton = on_gpu<Bone>(kMaxBones);
  build_mesh<<<(n + 255) / 256, 256>>>(mesh, bones);
  const int palette_bytes = (fixed ? bones : kMaxBones) * sizeof(Bone);  // Culprit.
  check(cudaFuncSetAttribute(skin_mesh, cudaFuncAttributeMaxDynamicSharedMemorySize, palette_bytes));
  const int blocks = (n + kVerticesPerBlock - 1) / kVerticesPerBlock;

  int frame = 0;
  time_steps(120, [&] {
    pose_skeleton<<<(bones + 127) / 128, 128>>>(skeleton, bones, frame++ / 24.0f);
    skin_mesh<<<blocks, kThreads, palette_bytes>>>(mesh, skeleton, bones);  // Culprit.
  });

  std::vector<float4> patch(100'000);
  check(cudaMemcpy(patch.data(), mesh.posed + n / 2, patch.size() * sizeof(float4), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (const float4& p : patch) checksum += p.x * p.x + p.y * p.y + p.z;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
