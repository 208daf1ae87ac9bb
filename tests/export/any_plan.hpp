// An exported Plan behind an ordinary C++ interface, so that only each family's plan.cu needs nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

namespace exported {

enum class Memory : std::uint8_t { kDevice, kPageable, kPinned, kManaged };

struct Choice {
  int winner = -1;
  bool exact = false;
  double swept_us = 0;  ///< The winner's time in the header's table.
};

struct Inputs {
  // NOLINTNEXTLINE(google-explicit-constructor): most families have one input
  Inputs(const void* a, const void* b = nullptr) : first{a}, second{b} {}

  const void* first;
  const void* second;
};

class AnyPlan {
 public:
  virtual ~AnyPlan() = default;

  [[nodiscard]] virtual cudaError_t status() const = 0;
  virtual cudaError_t run(Inputs in, void* out, cudaStream_t stream) = 0;
  virtual cudaError_t run_host(Inputs in, void* out, std::int64_t frames) = 0;
  [[nodiscard]] virtual Choice choice(Memory memory, std::int64_t frames) const = 0;
};

}  // namespace exported
