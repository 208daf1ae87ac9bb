#include "tuner/gpu/verify/test_data.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "common/errors.hpp"

namespace gtune {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The positions of the highest and the lowest value: first the buffer's ends, then a tile's edges, and then
/// random positions.
std::array<std::size_t, 2> places_of_extremes(std::uint64_t seed, std::size_t count, int round) {
  const auto anywhere = [&](std::uint64_t position) {
    return static_cast<std::size_t>(random_unit(seed, position) * static_cast<double>(count));
  };
  std::array<std::size_t, 2> places{count - 1, 0};
  if (round >= 4) return {anywhere(0), anywhere(1)};
  if (round >= 2 && count >= 4) {
    // A multiple of a large power of two is the edge of every smaller tile too.
    const std::size_t edge = std::bit_floor(count / 2);
    places = {edge - 1, edge};
  }
  if (round % 2 == 1) std::swap(places[0], places[1]);
  return places;
}

/// The usual outliers are small enough for exp in f32 and for their products in f16. The extremes are well
/// apart from the other values, so that a maximum has only one correct position.
probes::Draw free_draw(DataKind kind, double outlier_unit, std::uint64_t seed) {
  const double low = kind == DataKind::kPositiveOutliers ? 0 : -1;
  const double high = kind == DataKind::kNegative ? 0 : 1;
  if (kind < DataKind::kPositiveOutliers) return {seed, low, high};
  // Two inputs with the same extremes in the same places could cancel there.
  const double highest = outlier_unit * (64 - 16 * random_unit(seed, 2));
  return {seed, low, high, outlier_unit, true, highest, 0.75 * highest * low};
}

/// If values fill their range, skipping one rarely changes a maximum. So the values other than the extremes
/// fill only the middle of the range.
probes::Draw draw_with_extremes(Range range, ElementType type, std::uint64_t seed) {
  const double quarter = (range.high - range.low) / 4;
  return {seed, range.low + quarter, range.high - quarter, 0, true, top_of(range, type), range.low};
}

}  // namespace

double top_of(Range range, ElementType type) {
  return is_integer(type) ? range.high - 1 : range.high - (range.high - range.low) * epsilon_of(type);
}

std::set<std::string> free_inputs(const TestData& data) {
  std::set<std::string> names;
  for (const auto& [name, input] : data.inputs) {
    if (input.buffer->has_default_fill() && !is_integer(input.array.type)) names.insert(name);
  }
  return names;
}

TestDataMaker::TestDataMaker(const TestPlan& plan, GpuArrays& arrays, std::int64_t items,
                             const std::vector<runtime::Allocation>& inputs, std::uint64_t seed)
    : arrays_{arrays}, seed_{seed}, timed_{&plan, plan.workload, {}, "the test data"} {
  timed_.workload.batch = items;
  auto next = inputs.begin();
  for (const TestBuffer& buffer : plan.buffers) {
    if (buffer.role == BufferRole::kOut) continue;
    const GpuArray array =
        is_input(buffer.role) ? GpuArray{*next++, buffer.type, static_cast<std::size_t>(buffer.count * items)}
                              : arrays.copy_of(contents_of(buffer, 1, seed), buffer.type);
    timed_.inputs[buffer.name] = {&buffer, array, buffer.range};
  }
}

TestData TestDataMaker::first_item() const {
  TestData data = timed_;
  data.workload.batch = 1;
  for (auto& [name, input] : data.inputs) input.array = first_item_of(*input.buffer);
  return data;
}

GpuArray TestDataMaker::first_item_of(const TestBuffer& buffer) const {
  const TestInput& timed = timed_.inputs.at(buffer.name);
  if (&buffer != timed.buffer && !buffer.is_recorded)
    return arrays_.copy_of(contents_of(buffer, 1, seed_), buffer.type);
  if (buffer.count > timed.buffer->count)
    throw InputError{"the file of '" + buffer.name + "' is too short for that size"};
  return timed.array.slice(0, static_cast<std::size_t>(buffer.count));
}

TestData TestDataMaker::further(const TestPlan& plan, DataKind kind, const Variation& varied,
                                int round) const {
  TestData data{
      &plan, plan.workload, {}, std::string{name(varied.inputs.empty() ? DataKind::kRedrawn : kind)}};
  data.workload.batch = 1;
  for (const TestBuffer& buffer : plan.buffers) {
    if (buffer.role == BufferRole::kOut) continue;
    TestInput& input = data.inputs[buffer.name] = {&buffer};
    if (!buffer.range) {
      input.array = first_item_of(buffer);
      continue;
    }
    const std::uint64_t own_seed = seed_of(buffer, seed_) + 8 * round + static_cast<std::uint64_t>(kind) + 1;
    input.array = arrays_.make(buffer.type, static_cast<std::size_t>(buffer.count));
    const Range range = *buffer.range;
    const bool is_varied = varied.inputs.contains(buffer.name);
    const bool with_extremes = kind == DataKind::kRedrawn && round > 0;
    probes::Draw draw = is_varied       ? free_draw(kind, varied.outlier_unit, own_seed)
                        : with_extremes ? draw_with_extremes(range, input.array.type, own_seed)
                                        : probes::Draw{own_seed, range.low, range.high};
    const auto [highest_at, lowest_at] =
        places_of_extremes(own_seed, input.array.count, with_extremes ? round - 1 : round);
    draw.highest_at = highest_at;
    draw.lowest_at = lowest_at;
    arrays_.launch(probes::VerificationProbe::kDraw, input.array.count, input.array.for_probes(), draw);
    input.range = !is_varied          ? range
                  : draw.has_extremes ? Range{draw.low < 0 ? -kInfinity : 0, kInfinity}
                                      : Range{draw.low, draw.high};
  }
  return data;
}

TestData TestDataMaker::nudged(TestData data, std::uint64_t seed, double factor, double step) const {
  for (auto& [name, input] : data.inputs) {
    if (is_integer(input.array.type)) continue;
    Range range = input.range.value_or(Range{-kInfinity, kInfinity});
    // The user's own values may be coordinates, so new values stay within their span.
    if (const Survey seen = input.range ? Survey{} : arrays_.survey({input.array});
        seen.lowest < seen.highest)
      range = {seen.lowest, std::nextafter(seen.highest, kInfinity)};
    input.array = arrays_.copy_of(input.array.bytes(), input.array.type);
    arrays_.launch(probes::VerificationProbe::kNudge, input.array.count, input.array.for_probes(),
                   probes::Nudge{seed_of(*input.buffer, seed), factor, step, range.low, range.high});
  }
  return data;
}

}  // namespace gtune
