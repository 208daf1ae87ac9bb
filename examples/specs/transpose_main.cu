// A program that uses what `gtune export transpose.toml -o transpose_tuned.h` wrote.
#include <cstdio>
#include <cstdlib>

#include "transpose.cu"
#include "transpose_tuned.h"

int main(int argc, char** argv) {
  const int width = argc > 2 ? std::atoi(argv[1]) : 3000;
  const int height = argc > 2 ? std::atoi(argv[2]) : 2000;
  const size_t count = size_t(width) * height;
  float* in = nullptr;
  float* out = nullptr;
  if (cudaMallocManaged(&in, count * sizeof(float)) != cudaSuccess ||
      cudaMallocManaged(&out, count * sizeof(float)) != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  for (size_t i = 0; i < count; ++i) in[i] = float(i % 9973);

  const bool launched = gtune::transpose::dispatch<float>({width, height}, [&](auto config) {
    std::printf("TILE=%d ROWS=%d PAD=%d\n", config.TILE, config.ROWS, config.PAD);
    transpose<float, config.TILE, config.ROWS, config.PAD>
        <<<config.grid(), config.block()>>>(out, in, width, height);
  });
  if (!launched || cudaDeviceSynchronize() != cudaSuccess) return 1;

  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) wrong += out[i % width * height + i / width] != in[i];
  std::printf("%zu of %zu elements are wrong\n", wrong, count);
  return wrong == 0 ? 0 : 1;
}
