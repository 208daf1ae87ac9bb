// Simulates a day of a million household appliances, minute by minute, and prices their energy.
// Slow: The appliances are stored in the order of enrolment, so every warp runs all four models.
// Fixed: The appliances are sorted by kind once, so a warp runs one model.
// Cause: divergence
#include <random>

#include "examples/planted/planted.cuh"

constexpr int kAppliances = 1 << 20;
constexpr int kMinutes = 1440;

enum Kind : int { kHeatPump, kWaterHeater, kCarCharger, kFreezer };

struct alignas(16) Appliance {
  Kind kind;
  float rating;
  float state;
  float loss;
};

__global__ void simulate_day(const Appliance* fleet, float outdoors, float* energy) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Appliance a = fleet[i];
  float used = 0;
  if (a.kind == kHeatPump) {  // Culprit.
    float room = 17.0f + 4.0f * a.state;
    for (int m = 0; m < kMinutes; ++m) {  // Culprit.
      const float power = a.rating * fminf(fmaxf(21.0f - room, 0.0f), 1.0f);
      room += 0.03f * power - a.loss * (room - outdoors);
      used += power;
    }
  } else if (a.kind == kWaterHeater) {  // Culprit.
    float tank = 45.0f + 15.0f * a.state, power = 0;
    for (int m = 0; m < kMinutes; ++m) {  // Culprit.
      power = tank < 52.0f ? a.rating : (tank > 60.0f ? 0.0f : power);
      tank += 0.08f * power - a.loss * (tank - 15.0f);
      used += power;
    }
  } else if (a.kind == kCarCharger) {  // Culprit.
    float charge = 0.5f * a.state;
    for (int m = 0; m < kMinutes; ++m) {  // Culprit.
      const float power = a.rating * fminf(1.0f, 5.0f * (1.0f - charge));
      charge += 0.0003f * power * (1.0f - a.loss * power);
      used += power;
    }
  } else {
    float air = -20.0f + 4.0f * a.state, food = -18.0f;
    for (int m = 0; m < kMinutes; ++m) {  // Culprit.
      const float power = air > -18.0f ? 0.05f * a.rating : 0.0f;
      air += a.loss * (20.0f - air) + 0.05f * (food - air) - 2.0f * power;
      food += 0.002f * (air - food);
      used += power;
    }
  }
  energy[i] = used / 60.0f;
}

__global__ void add_to_bills(const float* energy, float price, float* bill) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bill[i] += price * (energy[i] + 0.5f * fmaxf(energy[i] - 30.0f, 0.0f));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::mt19937 random(21);
  std::uniform_real_distribution<float> unit(0.0f, 1.0f);
  std::vector<Appliance> enrolled(kAppliances);
  for (Appliance& a : enrolled) {
    a = {static_cast<Kind>(random() % 4), 2 + 3 * unit(random), unit(random), 0.001f + 0.002f * unit(random)};
  }
  if (fixed) {
    std::sort(enrolled.begin(), enrolled.end(), [](const auto& a, const auto& b) { return a.kind < b.kind; });
  }
  Appliance* fleet = on_gpu<Appliance>(kAppliances);
  check(cudaMemcpy(fleet, enrolled.data(), kAppliances * sizeof(Appliance), cudaMemcpyHostToDevice));
  float* energy = on_gpu<float>(kAppliances);
  float* bill = on_gpu<float>(kAppliances);

  int day = 0;
  time_steps(120, [&] {
    simulate_day<<<kAppliances / 256, 256>>>(fleet, -2.0f + 0.1f * day++, energy);
    add_to_bills<<<kAppliances / 256, 256>>>(energy, 0.24f, bill);
  });

  std::vector<float> bills(kAppliances);
  check(cudaMemcpy(bills.data(), bill, kAppliances * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float b : bills) total += b;
  std::printf("{\"checksum\": %.6f}\n", total / kAppliances);
}
