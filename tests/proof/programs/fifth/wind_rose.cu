// Builds the wind rose of a met mast from sonic anemometer samples and estimates the site's yield.
// Slow: Every sample increments one of a few bins in global memory.
// Fixed: Each block counts in shared memory and adds its bins once.
// Cause: atomic-contention
#include <random>

#include "examples/planted/planted.cuh"

constexpr int kSamples = 1 << 24;
constexpr int kSectors = 16;
constexpr int kSpeeds = 12;
constexpr int kBins = kSectors * kSpeeds;

__global__ void align_to_north(const float2* raw, float2* wind, float cosine, float sine) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 w = raw[i];
  wind[i] = make_float2(cosine * w.x - sine * w.y, sine * w.x + cosine * w.y);
}

__device__ int bin_of(float2 w) {
  const int sector = static_cast<int>((atan2f(w.y, w.x) + 3.1415927f) * (kSectors / 6.2831853f));
  const int speed = static_cast<int>(0.5f * sqrtf(w.x * w.x + w.y * w.y));
  return min(sector, kSectors - 1) * kSpeeds + min(speed, kSpeeds - 1);
}

__global__ void count_samples(const float2* wind, unsigned* rose) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kSamples; i += gridDim.x * blockDim.x) {
    atomicAdd(&rose[bin_of(wind[i])], 1u);  // Culprit.
  }
}

__global__ void count_samples_by_block(const float2* wind, unsigned* rose) {
  __shared__ unsigned counts[kBins];
  if (threadIdx.x < kBins) counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kSamples; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[bin_of(wind[i])], 1u);
  }
  __syncthreads();
  if (threadIdx.x < kBins) atomicAdd(&rose[threadIdx.x], counts[threadIdx.x]);
}

__global__ void sector_yield(const unsigned* rose, float* kilowatts) {
  float sum = 0;
  for (int s = 0; s < kSpeeds; ++s) {
    const float speed = 2.0f * s + 1.0f;
    sum += rose[threadIdx.x * kSpeeds + s] * fminf(1.8f * speed * speed * speed, 3000.0f);
  }
  kilowatts[threadIdx.x] = sum / kSamples;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::mt19937 random(11);
  std::normal_distribution<float> gust(0.0f, 3.0f);
  std::vector<float2> record(kSamples / 16);
  for (float2& w : record) w = {6.0f + gust(random), 2.0f + gust(random)};
  float2* raw = on_gpu<float2>(kSamples);
  for (std::size_t at = 0; at < kSamples; at += record.size()) {
    check(cudaMemcpy(raw + at, record.data(), record.size() * sizeof(float2), cudaMemcpyHostToDevice));
  }
  float2* wind = on_gpu<float2>(kSamples);
  unsigned* rose = on_gpu<unsigned>(kBins);
  float* kilowatts = on_gpu<float>(kSectors);

  time_steps(40, [&] {
    align_to_north<<<kSamples / 256, 256>>>(raw, wind, 0.9781f, 0.2079f);
    check(cudaMemsetAsync(rose, 0, kBins * sizeof(unsigned)));
    if (fixed) {
      count_samples_by_block<<<1056, 256>>>(wind, rose);
    } else {
      count_samples<<<1056, 256>>>(wind, rose);
    }
    sector_yield<<<1, kSectors>>>(rose, kilowatts);
  });

  double total = 0;
  for (int s = 0; s < kSectors; ++s) total += read_from_gpu(kilowatts + s);
  std::printf("{\"checksum\": %.6f}\n", total);
}
