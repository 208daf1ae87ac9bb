#pragma once

#include "kernels/runtime/backend.hpp"
#include "tests/kernels/harness/block_runner.hpp"

namespace gtune::harness {

struct Options {
  Order order = Order::kForward;
  unsigned seed = 1;
  runtime::Gpu gpu{2, std::size_t{227} << 10U};
  bool last_block_only = false;  ///< For grids that are too large to run.
};

/// Runs kernels on the CPU, at once. Unlike a GPU's backend it throws, so no test can overlook a failure.
class HostBackend final : public runtime::Backend {
 public:
  explicit HostBackend(const Options& options = {})
      : options_{options}, turns_{options.order, options.seed} {}

  [[nodiscard]] runtime::Gpu gpu() const override { return options_.gpu; }
  /// Throws LaunchError.
  void launch_packed(const runtime::Kernel& kernel, const runtime::Geometry& geometry, void** arguments,
                     runtime::Stream stream) override;
  void copy(void* to, const void* from, std::size_t bytes, runtime::Stream stream) override;
  void zero(void* memory, std::size_t bytes, runtime::Stream stream) override;
  void fft(const runtime::Fft& shape, void* data, runtime::Stream stream) override;

 private:
  void run_grid(const std::function<void()>& kernel, const runtime::Geometry& geometry);

  Options options_;
  Turns turns_;
};

}  // namespace gtune::harness
