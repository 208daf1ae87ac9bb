#pragma once

#include <algorithm>

#include "kernels/runtime/backend.hpp"

namespace gtune::runtime {

/// The GPU resources that a job needs.
struct Needs {
  std::vector<Kernel> kernels;
  std::size_t shared_bytes = 0;
  bool fft = false;
};

/// Records the calls that it receives, and runs nothing.
class DryBackend final : public Backend {
 public:
  explicit DryBackend(const Gpu& gpu) : gpu_{gpu} {}

  [[nodiscard]] Gpu gpu() const override { return gpu_; }
  void launch_packed(const Kernel& kernel, const Geometry& geometry, void** /*arguments*/,
                     Stream /*stream*/) override {
    const auto same = [&](const Kernel& seen) { return seen.expression == kernel.expression; };
    if (std::none_of(needs_.kernels.begin(), needs_.kernels.end(), same)) needs_.kernels.push_back(kernel);
    needs_.shared_bytes = std::max(needs_.shared_bytes, geometry.shared_bytes);
  }
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Stream /*stream*/) override {}
  void zero(void* /*memory*/, std::size_t /*bytes*/, Stream /*stream*/) override {}
  void fft(const Fft& /*shape*/, void* /*data*/, Stream /*stream*/) override { needs_.fft = true; }

  [[nodiscard]] const Needs& needs() const { return needs_; }

 private:
  Gpu gpu_;
  Needs needs_;
};

enum class Alignment : std::uint8_t { kAligned, kEither };

/// Calls `enqueue` to find the kernels, so that no separate list can become out of date. The call is for one
/// item, so the set of kernels that a job launches must not depend on the number of items.
inline Needs needs_of(const Job& job, const Gpu& gpu, Alignment alignment = Alignment::kAligned) {
  alignas(16) static std::byte anywhere[2];
  DryBackend backend{gpu};
  if (!job.refusal.empty()) return {};
  for (int offset = 0; offset <= (alignment == Alignment::kEither ? 1 : 0); ++offset) {
    Buffers buffers;
    buffers.inputs.fill(anywhere + offset);
    buffers.outputs.fill(anywhere + offset);
    buffers.scratch = buffers.kept = buffers.host_scratch = anywhere;
    if (job.prepare) job.prepare(backend, buffers, 1, nullptr);
    job.enqueue(backend, buffers, 1, nullptr);
  }
  return backend.needs();
}

}  // namespace gtune::runtime
