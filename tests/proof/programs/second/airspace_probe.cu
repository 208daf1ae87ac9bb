// Projects every flight in an airspace along its plan and finds how close it comes to any other. Slow: each
// flight's plan is uploaded with a copy of its own. Fixed: the whole table is uploaded with one copy.
// Cause: small-copies
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kFlights = 1280;
constexpr int kLegs = 8, kTicksPerLeg = 32, kTicks = kLegs * kTicksPerLeg;

// A waypoint is in nautical miles east and north, and thousands of feet up.
struct Plan {
  float3 waypoints[kLegs + 1];
};

__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

__global__ void project_flights(const Plan* plans, float4* positions) {
  const int flight = blockIdx.x * blockDim.x + threadIdx.x, leg = blockIdx.y;
  const float3 from = plans[flight].waypoints[leg], to = plans[flight].waypoints[leg + 1];
  for (int k = threadIdx.y; k < kTicksPerLeg; k += blockDim.y) {
    const float t = static_cast<float>(k) / kTicksPerLeg;
    // A thousand feet of height counts as five miles of distance.
    positions[(leg * kTicksPerLeg + k) * kFlights + flight] = {mix(from.x, to.x, t), mix(from.y, to.y, t),
                                                               5.0f * mix(from.z, to.z, t), 0.0f};
  }
}

__global__ void probe_separation(const float4* positions, unsigned* closest) {
  __shared__ float4 traffic[kFlights];
  for (int f = threadIdx.x; f < kFlights; f += blockDim.x) traffic[f] = positions[blockIdx.y * kFlights + f];
  __syncthreads();
  const int flight = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = traffic[flight];
  float nearest = 1e12f;
#pragma unroll 8
  for (int other = 0; other < kFlights; ++other) {
    const float4 them = traffic[other];
    const float dx = them.x - own.x, dy = them.y - own.y, dz = them.z - own.z;
    if (other != flight) nearest = fminf(nearest, dx * dx + dy * dy + dz * dz);
  }
  atomicMin(&closest[flight], __float2uint_rn(1852.0f * sqrtf(nearest)));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Plan* filed = pinned<Plan>(kFlights);
  for (int f = 0; f < kFlights; ++f) {
    for (int w = 0; w <= kLegs; ++w) {
      const float heading = 2.4f * f + 0.03f * w;
      filed[f].waypoints[w] = {f * 53 % 907 + 40.0f * w * std::cos(heading),
                               f * 97 % 701 + 40.0f * w * std::sin(heading), 28.0f + f % 13};
    }
  }
  Plan* plans = on_gpu<Plan>(kFlights);
  float4* positions = on_gpu<float4>(kTicks * kFlights);
  unsigned* closest = on_gpu<unsigned>(kFlights);
  unsigned* metres = pinned<unsigned>(kFlights);

  time_steps(14, [&] {
    // The newest position report becomes the start of each plan.
    for (int f = 0; f < kFlights; ++f) {
      float3* route = filed[f].waypoints;
      route[0].x += 0.01f * (route[1].x - route[0].x);
      route[0].y += 0.01f * (route[1].y - route[0].y);
      if (!fixed) {
        check(cudaMemcpyAsync(plans + f, filed + f, sizeof(Plan), cudaMemcpyHostToDevice));  // Culprit.
      }
    }
    if (fixed) check(cudaMemcpyAsync(plans, filed, kFlights * sizeof(Plan), cudaMemcpyHostToDevice));
    check(cudaMemsetAsync(closest, 0xff, kFlights * sizeof(unsigned)));
    project_flights<<<dim3(kFlights / 32, kLegs), dim3(32, 8)>>>(plans, positions);
    probe_separation<<<dim3(kFlights / 256, kTicks), 256>>>(positions, closest);
    check(cudaMemcpy(metres, closest, kFlights * sizeof(unsigned), cudaMemcpyDeviceToHost));
  });

  double checksum = 0;
  for (int f = 0; f < kFlights; ++f) checksum += metres[f];
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
