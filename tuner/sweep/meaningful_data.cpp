#include "tuner/sweep/winner_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/units.hpp"

namespace gtune {
namespace {

/// If the time is not suspicious, a buffer is reported only if it is this many times larger than its used
/// part.
constexpr std::int64_t kMostlyUnused = 16;

/// Byte buffers are left out, because random bytes take nearly every value that real data can.
std::vector<std::string> random_integers(const TestPlan& plan) {
  std::vector<std::string> names;
  for (const TestBuffer& buffer : plan.buffers) {
    if (buffer.has_default_fill() && is_integer(buffer.type) && element_bytes(buffer.type) > 1)
      names.push_back("'" + buffer.name + "'");
  }
  return names;
}

std::string parts_in_use(const std::vector<Footprint>& footprints) {
  std::vector<std::string> parts;
  for (const auto& [buffer, used, elements] : footprints)
    parts.push_back(fmt::format("the first {} of the {} elements of '{}'", used, elements, buffer));
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

std::string reads_unfilled(const ModuleFacts& facts) {
  return fmt::format(
      "reads '{}', which nothing fills, so it would be checked against zeros. Add it to the spec's buffers "
      "with role = \"constant\" and its real contents, or with fill = \"0\" if zeros are meant",
      fmt::join(facts.unfilled, "' and '"));
}

void MeaningfulData::require(const Trial& trial, const TestPlan& plan,
                             const std::optional<RooflineBound>& beaten, Device& device) {
  const std::vector<std::string> integers = random_integers(plan);
  if ((!beaten && integers.empty()) || !is_on_gpu(trial) ||
      !examined_.emplace(to_text(trial.workload), beaten.has_value()).second)
    return;
  std::vector<Footprint> footprints = device.footprints(beaten.has_value());
  if (!beaten)
    std::erase_if(footprints, [](const Footprint& one) { return one.used * kMostlyUnused > one.elements; });
  if (footprints.empty()) return;

  const std::string time =
      beaten ? fmt::format("a call takes {}, far below the {} that the {} allows, and ",
                           format_time(median_of(trial)), format_time(beaten->time_us), beaten->resource)
             : "";
  const std::string advice =
      integers.empty() ? "Check the grid and the arguments, or give each buffer the size that is used"
                       : fmt::format(
                             "Random integers from 0 to 99 fill {}. If they are indices, offsets or counts, "
                             "give them a 'file', a 'fill' or a 'range'; else check the grid and the sizes",
                             fmt::join(integers, " and "));
  refuse(plan.origin,
         fmt::format("{}the kernel uses no more than {}, so its time says nothing of real work. {}", time,
                     parts_in_use(footprints), advice));
}

}  // namespace gtune
