// Culls the trees of a forest against a moving camera and fades each one towards its level of detail.
// Slow: culling reads four floats out of each 96-byte instance. Fixed: the bounds have an array of their own.
// Cause: uncoalesced
#include "examples/planted/planted.cuh"

constexpr int kTrees = 6 << 20, kBlock = 256;

struct Instance {
  float basis[9];
  float x, y, z;
  float tint[4];
  int mesh, material;
  float sway[5];
  float radius;
};
static_assert(sizeof(Instance) == 96);

struct Camera {
  float x, y, z, focal;

  // This is the size of a sphere in pixels, or zero outside the view. The camera looks along z.
  __device__ float coverage(float cx, float cy, float cz, float radius) const {
    const float depth = cz - z, reach = depth + 1.4142f * radius;
    const bool inside = fmaxf(fabsf(cx - x), fabsf(cy - y)) < reach;
    const float pixels = __fdividef(focal * radius, fmaxf(depth, 1.0f));
    return inside ? pixels : 0.0f;
  }
};

__global__ void plant(Instance* trees, float4* bounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, bits = i * 2654435761u;
  Instance tree{};
  tree.basis[0] = tree.basis[4] = tree.basis[8] = tree.tint[1] = 1.0f;
  tree.x = 3.0f * (i % 2048) + (bits >> 30);
  tree.z = 3.0f * (i / 2048);
  tree.y = 20.0f * __sinf(0.003f * tree.x);
  tree.radius = 2.0f + (bits >> 24) / 64.0f;
  tree.mesh = bits % 12;
  trees[i] = tree;
  bounds[i] = {tree.x, tree.y, tree.z, tree.radius};
}

__global__ void cull(const Instance* __restrict__ trees, Camera camera, float* __restrict__ pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = trees[i].x, y = trees[i].y, z = trees[i].z;  // Culprit.
  const float radius = trees[i].radius;                        // Culprit.
  pixels[i] = camera.coverage(x, y, z, radius);
}

__global__ void cull_v2(const float4* __restrict__ bounds, Camera camera, float* __restrict__ pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 sphere = bounds[i];
  pixels[i] = camera.coverage(sphere.x, sphere.y, sphere.z, sphere.w);
}

__device__ float fade(float detail, float pixels) {
  return detail + 0.1f * (fminf(__log2f(1.0f + pixels), 6.0f) - detail);
}

__global__ void blend_detail(const float4* pixels, float4* detail) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = pixels[i], d = detail[i];
  detail[i] = {fade(d.x, p.x), fade(d.y, p.y), fade(d.z, p.z), fade(d.w, p.w)};
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  auto* trees = on_gpu<Instance>(kTrees);
  auto* bounds = on_gpu<float4>(kTrees);
  auto* pixels = on_gpu<float>(kTrees);
  auto* detail = on_gpu<float4>(kTrees / 4);
  plant<<<kTrees / kBlock, kBlock>>>(trees, bounds);
  Camera camera{3000.0f, 60.0f, -200.0f, 1080.0f};
  time_steps(300, [&] {
    camera.z += 0.5f;
    if (fixed) {
      cull_v2<<<kTrees / kBlock, kBlock>>>(bounds, camera, pixels);
    } else {
      cull<<<kTrees / kBlock, kBlock>>>(trees, camera, pixels);
    }
    blend_detail<<<kTrees / 4 / kBlock, kBlock>>>(reinterpret_cast<const float4*>(pixels), detail);
  });
  std::vector<float> nearest(1 << 20);
  check(cudaMemcpy(nearest.data(), detail, nearest.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (float d : nearest) sum += d;
  std::printf("{\"checksum\": %.9g}\n", sum);
}
