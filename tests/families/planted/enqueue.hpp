#pragma once

#include "kernels/smooth/enqueue.hpp"

namespace gtune::planted {

constexpr smooth::Tuning kPlain{.variant = smooth::Variant::kPlain, .block_x = 16, .block_y = 16};

/// Forwards every call, but launches `clamping` in place of smooth's baseline kernel.
class ClampingBackend final : public runtime::Backend {
 public:
  ClampingBackend(runtime::Backend& backend, int edges) : backend_{backend}, edges_{edges} {}

  [[nodiscard]] runtime::Gpu gpu() const override { return backend_.gpu(); }
  void launch_packed(const runtime::Kernel& plain, const runtime::Geometry& geometry, void** arguments,
                     runtime::Stream stream) override {
    const std::size_t first = plain.expression.find('<') + 1;
    const std::string arithmetic = plain.expression.substr(first, plain.expression.find(',') - first);
    backend_.launch_packed({"tests/families/planted/clamping.cuh",
                            runtime::instantiate("gtune::planted::clamping", arithmetic.c_str(), {edges_})},
                           geometry, arguments, stream);
  }
  void copy(void* to, const void* from, std::size_t bytes, runtime::Stream stream) override {
    backend_.copy(to, from, bytes, stream);
  }
  void zero(void* memory, std::size_t bytes, runtime::Stream stream) override {
    backend_.zero(memory, bytes, stream);
  }
  void fft(const runtime::Fft& shape, void* data, runtime::Stream stream) override {
    backend_.fft(shape, data, stream);
  }

 private:
  runtime::Backend& backend_;
  int edges_;
};

inline runtime::Job right_job(const smooth::Problem& problem) { return smooth::job_of(problem, kPlain); }

inline runtime::Job skipped_round_job(smooth::Problem problem) {
  --problem.rounds;
  return right_job(problem);
}

inline runtime::Job wrong_wrap_job(const smooth::Problem& problem, int edges) {
  runtime::Job job = right_job(problem);
  job.enqueue = [right = job.enqueue, edges](runtime::Backend& backend, const runtime::Buffers& buffers,
                                             std::int64_t images, runtime::Stream stream) {
    ClampingBackend clamping{backend, edges};
    right(clamping, buffers, images, stream);
  };
  return job;
}

}  // namespace gtune::planted
