// Lets damped oscillators come to rest, and stores their positions as floats. Slow: it computes in double.
// Fixed: in float.
#include <cmath>

#include "planted.cuh"

constexpr int kOscillators = 1 << 22;
constexpr int kRounds = 512;

template <class Real>
__global__ void come_to_rest(float* positions, Real rest, Real step) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Real position = positions[i];
  Real speed = 0;
  for (int round = 0; round < kRounds; ++round) {
    speed += step * (rest - position - speed);
    position += step * speed;
  }
  positions[i] = static_cast<float>(position);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* positions = on_gpu<float>(kOscillators);
  time_steps(10, [&] {
    if (fixed) {
      come_to_rest<<<kOscillators / 256, 256>>>(positions, 3.0F, 0.1F);
    } else {
      come_to_rest<<<kOscillators / 256, 256>>>(positions, 3.0, 0.1);
    }
  });
  require(std::abs(read_from_gpu(positions + kOscillators - 1) - 3) < 1e-4F, "the resting place");
}
