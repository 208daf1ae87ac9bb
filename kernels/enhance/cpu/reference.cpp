#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "kernels/histogram/cpu/histogram_cpu.hpp"

namespace gtune::enhance {
namespace {

void filter(const Problem& problem, std::int64_t frames, const std::byte* in, std::byte* out) {
  const auto convolution = convolution_of(problem);
  if (!convolution) return smooth::reference(smoothing_of(problem), frames, in, out);
  std::vector<std::byte> before(in, in + frames * problem.pixels());
  for (int round = 0; round < problem.chain.rounds; ++round) {
    conv::ordered_reference(*convolution, true, frames, before.data(), out);
    std::copy_n(out, before.size(), before.begin());
  }
}

}  // namespace

void reference(const Problem& problem, std::int64_t frames, const std::byte* in, std::byte* out) {
  filter(problem, frames, in, out);
  for (std::int64_t i = 0; i < frames; ++i) {
    auto* frame = reinterpret_cast<std::uint8_t*>(out) + i * problem.pixels();
    Counts counts{};
    histogram::reference(frame, problem.pixels(), counts.data());
    const Table table = table_of(problem.chain.curve, counts);
    std::transform(frame, frame + problem.pixels(), frame, [&](std::uint8_t level) { return table[level]; });
  }
}

}  // namespace gtune::enhance
