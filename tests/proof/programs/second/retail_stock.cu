// Simulates daily sales, forecasts and deliveries for a retail chain's stock, held in managed memory. Slow:
// the host books each day's deliveries straight into the table, so its pages fault back and forth. Fixed:
// the deliveries are sent to the GPU and booked there.
// Cause: page-faults
#include "examples/planted/planted.cuh"

constexpr int kItems = 1 << 20;
constexpr int kDeliveries = 4096;

struct alignas(16) Item {
  float on_hand, forecast, sold, missed;
};

struct Delivery {
  int item;
  float units;
};

__global__ void open_stores(Item* items) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  items[i] = {10.0f + i % 40, 4.0f, 0.0f, 0.0f};
}

__device__ float demand_for(unsigned item, unsigned day) {
  unsigned h = item * 2654435761u + day * 40503u;
  h = (h ^ (h >> 16)) * 0x45d9f3bu;
  return (h >> 20) % (4 + item % 9);
}

__global__ void trade_one_day(Item* items, int day) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Item item = items[i];  // Culprit.
  const float demand = demand_for(i, day), sales = fminf(demand, item.on_hand);
  item.on_hand -= sales;
  item.sold += sales;
  item.missed += demand - sales;
  item.forecast += 0.2f * (demand - item.forecast);
  items[i] = item;
}

__global__ void plan_orders(const Item* items, float* orders, float cover_days) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Item item = items[i];
  orders[i] = 6.0f * ceilf(fmaxf(cover_days * item.forecast - item.on_hand, 0.0f) / 6.0f);
}

__global__ void book_deliveries(Item* items, const Delivery* deliveries) {
  const Delivery delivery = deliveries[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&items[delivery.item].on_hand, delivery.units);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Item* items = nullptr;
  check(cudaMallocManaged(&items, kItems * sizeof(Item)));
  float* orders = on_gpu<float>(kItems);
  Delivery* arrivals = pinned<Delivery>(kDeliveries);
  Delivery* arrivals_on_gpu = on_gpu<Delivery>(kDeliveries);
  open_stores<<<kItems / 256, 256>>>(items);
  check(cudaDeviceSynchronize());

  int day = 0;
  time_steps(8, [&] {
    for (int d = 0; d < kDeliveries; ++d) {
      arrivals[d] = {d * (kItems / kDeliveries) + (d * 31 + day * 7) % 256, 24.0f + 12 * (d % 5)};
    }
    if (fixed) {
      check(cudaMemcpyAsync(arrivals_on_gpu, arrivals, kDeliveries * sizeof(Delivery), cudaMemcpyDefault));
      book_deliveries<<<kDeliveries / 128, 128>>>(items, arrivals_on_gpu);
    } else {
      for (int d = 0; d < kDeliveries; ++d) {
        items[arrivals[d].item].on_hand += arrivals[d].units;  // Culprit.
      }
    }
    trade_one_day<<<kItems / 256, 256>>>(items, day++);
    plan_orders<<<kItems / 256, 256>>>(items, orders, 7.0f);
    check(cudaDeviceSynchronize());
  });

  std::vector<float> result(kItems);
  check(cudaMemcpy(result.data(), orders, kItems * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float units : result) checksum += units;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
