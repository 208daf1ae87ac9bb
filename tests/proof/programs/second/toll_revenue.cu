// Prices a day of motorway trips and totals the takings of each toll plaza. Slow: every trip adds to one of
// a few global totals with an atomic. Fixed: each block totals in shared memory and adds its result once.
// Cause: atomic-contention
#include "examples/planted/planted.cuh"

constexpr int kTrips = 6'000'000;
constexpr int kPlazas = 40;

struct alignas(8) Trip {
  unsigned short entry, exit, minute, axles;
};

__device__ unsigned scramble(unsigned x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

__global__ void make_trips(Trip* trips) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kTrips) return;
  const unsigned a = scramble(i), b = scramble(a + 1);
  Trip trip;
  trip.entry = a % kPlazas;
  trip.exit = b % kPlazas;
  trip.minute = (a >> 8) % 1440;
  trip.axles = 2 + (b >> 30);
  trips[i] = trip;
}

__device__ bool in_rush_hour(int minute) {
  return (minute >= 420 && minute < 570) || (minute >= 990 && minute < 1140);
}

__global__ void price_trips(const Trip* trips, unsigned* cents, int* paid_at) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kTrips) return;
  const Trip trip = trips[i];
  const unsigned fare = 50 + 6 * abs(trip.exit - trip.entry) * trip.axles;
  cents[i] = in_rush_hour(trip.minute) ? fare * 5 / 4 : fare;
  paid_at[i] = trip.exit;
}

__global__ void total_takings(const unsigned* cents, const int* paid_at, unsigned* takings) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kTrips; i += gridDim.x * blockDim.x) {
    atomicAdd(&takings[paid_at[i]], cents[i]);  // Culprit.
  }
}

__global__ void total_takings_v2(const unsigned* cents, const int* paid_at, unsigned* takings) {
  __shared__ unsigned subtotal[kPlazas];
  if (threadIdx.x < kPlazas) subtotal[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kTrips; i += gridDim.x * blockDim.x) {
    atomicAdd(&subtotal[paid_at[i]], cents[i]);
  }
  __syncthreads();
  if (threadIdx.x < kPlazas) atomicAdd(&takings[threadIdx.x], subtotal[threadIdx.x]);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  auto* trips = on_gpu<Trip>(kTrips);
  auto* cents = on_gpu<unsigned>(kTrips);
  auto* paid_at = on_gpu<int>(kTrips);
  auto* takings = on_gpu<unsigned>(kPlazas);
  const int blocks = (kTrips + 511) / 512;
  make_trips<<<blocks, 512>>>(trips);

  time_steps(36, [&] {
    check(cudaMemsetAsync(takings, 0, kPlazas * sizeof(unsigned)));
    price_trips<<<blocks, 512>>>(trips, cents, paid_at);
    if (fixed) {
      total_takings_v2<<<528, 512>>>(cents, paid_at, takings);
    } else {
      total_takings<<<528, 512>>>(cents, paid_at, takings);
    }
  });

  unsigned totals[kPlazas];
  check(cudaMemcpy(totals, takings, sizeof totals, cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (int p = 0; p < kPlazas; ++p) checksum += (p + 1) * (totals[p] / 100.0);
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
