#pragma once

#include <algorithm>

#include "kernels/runtime/backend.hpp"

namespace gtune::runtime {

/// What a job would ask of a card.
struct Needs {
  std::vector<Kernel> kernels;
  std::size_t shared_bytes = 0;
};

/// Runs nothing, and notes what it is asked for.
class DryBackend final : public Backend {
 public:
  explicit DryBackend(const Card& card) : card_{card} {}

  [[nodiscard]] Card card() const override { return card_; }
  void launch_packed(const Kernel& kernel, const Geometry& geometry, void** /*arguments*/,
                     Stream /*stream*/) override {
    const auto same = [&](const Kernel& seen) { return seen.expression == kernel.expression; };
    if (std::none_of(needs_.kernels.begin(), needs_.kernels.end(), same)) needs_.kernels.push_back(kernel);
    needs_.shared_bytes = std::max(needs_.shared_bytes, geometry.shared_bytes);
  }
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Stream /*stream*/) override {}
  void fft(const Fft& /*shape*/, void* /*data*/, Stream /*stream*/) override {}

  [[nodiscard]] const Needs& needs() const { return needs_; }

 private:
  Card card_;
  Needs needs_;
};

enum class Alignment : std::uint8_t { kAligned, kEither };

/// Asks `enqueue` itself, so that no list of kernels can fall out of step with it.
inline Needs needs_of(const Job& job, const Card& card, Alignment alignment = Alignment::kAligned) {
  alignas(16) static std::byte anywhere[2];
  DryBackend backend{card};
  for (int offset = 0; offset <= (alignment == Alignment::kEither ? 1 : 0); ++offset) {
    Buffers buffers;
    buffers.inputs.fill(anywhere + offset);
    buffers.outputs.fill(anywhere + offset);
    buffers.scratch = anywhere;
    job.enqueue(backend, buffers, 1, nullptr);
  }
  return backend.needs();
}

}  // namespace gtune::runtime
