// This program snaps the position reports of a bus fleet to a route and predicts the time to the terminus.
// Slow: The reports of each bus are uploaded with a copy of their own.
// Fixed: The reports of the whole fleet are uploaded with one copy.
// Cause: small-copies
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kBuses = 2048;
constexpr int kReports = 32;
constexpr int kWaypoints = 2000;
constexpr float kMetresPerWaypoint = 10.0f;
constexpr float kSecondsPerReport = 5.0f;

struct Trace {
  float2 position[kReports];
};

__host__ __device__ float2 route_at(float waypoint) {
  return {9.0f * waypoint, 600.0f * sinf(0.01f * waypoint)};
}

__global__ void lay_route(float2* route) { route[blockIdx.x] = route_at(blockIdx.x); }

__global__ void snap(const Trace* traces, const float2* route, float* progress) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 seen = traces[i / kReports].position[i % kReports];
  float closest = 1e30f;
  int best = 0;
  for (int k = 0; k < kWaypoints; ++k) {
    const float dx = route[k].x - seen.x, dy = route[k].y - seen.y, distance = dx * dx + dy * dy;
    best = distance < closest ? k : best;
    closest = fminf(distance, closest);
  }
  progress[i] = best * kMetresPerWaypoint;
}

__global__ void predict(const float* progress, float* seconds) {
  const int bus = blockIdx.x * blockDim.x + threadIdx.x;
  const float first = progress[bus * kReports], last = progress[(bus + 1) * kReports - 1];
  const float speed = fmaxf((last - first) / ((kReports - 1) * kSecondsPerReport), 1.0f);
  seconds[bus] = (kWaypoints * kMetresPerWaypoint - last) / speed;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Trace* inbox = pinned<Trace>(kBuses);
  for (int bus = 0; bus < kBuses; ++bus) {
    for (int k = 0; k < kReports; ++k) {
      const float2 point = route_at(bus * 7 % 1700 + k * (2.0f + 0.3f * (bus % 11)));
      inbox[bus].position[k] = {point.x + (bus + k) % 9 - 4, point.y + (bus * k) % 7 - 3};
    }
  }
  Trace* traces = on_gpu<Trace>(kBuses);
  float2* route = on_gpu<float2>(kWaypoints);
  float* progress = on_gpu<float>(kBuses * kReports);
  float* seconds = on_gpu<float>(kBuses);
  float* board = pinned<float>(kBuses);
  lay_route<<<kWaypoints, 1>>>(route);

  time_steps(35, [&] {
    if (fixed) {
      check(cudaMemcpyAsync(traces, inbox, kBuses * sizeof(Trace), cudaMemcpyHostToDevice));
    } else {
      for (int bus = 0; bus < kBuses; ++bus) {                                                     // Culprit.
        check(cudaMemcpyAsync(traces + bus, inbox + bus, sizeof(Trace), cudaMemcpyHostToDevice));  // Culprit.
      }
    }
    snap<<<kBuses * kReports / 128, 128>>>(traces, route, progress);
    predict<<<kBuses / 128, 128>>>(progress, seconds);
    check(cudaMemcpy(board, seconds, kBuses * sizeof(float), cudaMemcpyDeviceToHost));
  });

  double total = 0;
  for (int bus = 0; bus < kBuses; ++bus) total += board[bus];
  std::printf("{\"checksum\": %.4f}\n", total / kBuses);
}
