// Helpers for the programs with an injected bottleneck. Each runs its `slow` version or its fixed version
// (`mended`), checks its result, and prints how long one step took.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline void require(bool right, const char* what) {
  if (right) return;
  std::fprintf(stderr, "wrong result: %s\n", what);
  std::exit(1);
}

inline bool wants_fixed(int argc, char** argv) {
  const std::string_view word = argc == 2 ? argv[1] : "";
  if (word == "slow" || word == "mended") return word == "mended";
  std::fprintf(stderr, "usage: %s slow|mended\n", argv[0]);
  std::exit(2);
}

/// Zeroed, and held until the program ends, as is pinned memory.
template <class T>
T* on_gpu(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <class T>
T* pinned(std::size_t count, T value = {}) {
  T* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  std::fill_n(memory, count, value);
  return memory;
}

template <class T>
T read_from_gpu(const T* element) {
  T value{};
  check(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

/// Runs `step` once to warm up and `steps` times more, and prints the mean of those as JSON.
template <class Step>
void time_steps(int steps, const Step& step) {
  step();
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < steps; ++i) step();
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  check(cudaGetLastError());
  std::printf("{\"step_us\": %.3f}\n", elapsed.count() / steps);
}
