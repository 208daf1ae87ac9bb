#include "tuner/gpu/verify/footprints.hpp"

#include <algorithm>

namespace gtune {
namespace {

/// Reading a smaller buffer takes negligible time, whether it is used or not.
constexpr std::size_t kLeastElements = 2048;

/// Returns values that the kernel must accept. Other random values seldom change a maximum, so the two ends
/// of the range are tried too.
std::vector<probes::Draw> replacements_for(const TestInput& input) {
  if (!input.range) return {probes::Draw{}};
  const auto [low, high] = *input.range;
  const double top = top_of(*input.range, input.array.type);
  return {{1, low, high}, {1, top, top}, {1, low, low}};
}

}  // namespace

std::vector<Footprint> footprints_of(const RightAnswer& answer, const RightAnswer::RunReference& run,
                                     GpuArrays& arrays, bool with_fixed_integers) {
  const auto matters = [&](const TestInput& input, std::size_t begin, std::size_t end) {
    return std::ranges::any_of(replacements_for(input), [&](const probes::Draw& draw) {
      TestData data = answer.data();
      GpuArray& changed = data.inputs.at(input.buffer->name).array;
      changed = arrays.copy_of(changed.bytes(), changed.type);
      arrays.launch(probes::VerificationProbe::kDraw, end - begin,
                    changed.slice(begin, end - begin).for_probes(), draw);
      return !answer.compare(results_of(run(data))).mismatches.empty();
    });
  };
  std::vector<Footprint> footprints;
  const auto add = [&](const TestBuffer& buffer, std::size_t used, std::size_t count) {
    footprints.push_back({buffer.name, static_cast<std::int64_t>(used), static_cast<std::int64_t>(count)});
  };
  for (const auto& [name, input] : answer.data().inputs) {
    const std::size_t count = input.array.count;
    const bool is_fixed_integer = !input.range && is_integer(input.array.type);
    if (input.buffer->role != BufferRole::kIn || count < kLeastElements ||
        (is_fixed_integer && !with_fixed_integers))
      continue;
    std::size_t used = count;
    while (used > 1 && !matters(input, used - used / 2, count)) used -= used / 2;
    if (used < count && matters(input, 0, used)) add(*input.buffer, used, count);
  }
  for (const RightAnswer::Output& output : answer.outputs()) {
    const std::size_t count = output.expected.after.count;
    const std::size_t used = output.survey.changed_end;
    if (count >= kLeastElements && used > 0 && 2 * used <= count) add(*output.buffer, used, count);
  }
  return footprints;
}

}  // namespace gtune
