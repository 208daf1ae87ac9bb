// What does the work behind a library's C calls, on a GPU or on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "kernels/library/gtune_common.h"
#include "kernels/runtime/forks.hpp"

namespace gtune::library {

struct Error : std::runtime_error {
  Error(gtune_status cause, const std::string& message) : std::runtime_error{message}, status{cause} {}

  gtune_status status;
};

inline void require(bool condition, const char* complaint) {
  if (!condition) throw Error{GTUNE_INVALID_ARGUMENT, complaint};
}

/// A family with one input has it in both places.
struct Operands {
  const std::byte* in;
  const std::byte* second;
  std::byte* out;
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual void run(const Operands& data, std::int64_t frames) = 0;
  virtual void run_device(const Operands& data, void* stream) = 0;

  gtune_device device = GTUNE_CARD;
  std::string description;
  runtime::OwningProcess owner;
};

/// Each family's GPU.cu defines it. It throws GTUNE_NO_CARD if there is none.
template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& settings);

#ifndef GTUNE_WITH_CUDA
template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& /*images*/, const Settings& /*settings*/) {
  throw Error{GTUNE_NO_CARD, "this library was built without CUDA"};
}
#endif

}  // namespace gtune::library
