#include "profiler/analysis/call/time_attribution.hpp"

#include <algorithm>

#include "profiler/analysis/call/operators.hpp"

namespace gtune {
namespace {

constexpr std::size_t kMostSpots = 64;

/// The nearest kernel of the same process in one direction, from `work` itself if `inclusive`.
std::string nearest_kernel(const LinkedTrace& trace, const TraceEvent& work, int direction, bool inclusive) {
  constexpr int kFarthest = 100'000;
  auto at = static_cast<std::ptrdiff_t>(trace.index_of(work)) + (inclusive ? 0 : direction);
  for (int i = 0; i < kFarthest && at >= 0 && at < std::ssize(trace.events()); ++i, at += direction) {
    const TraceEvent& event = trace.events()[static_cast<std::size_t>(at)];
    if (trace.activity(event) == Activity::kKernel && trace.process(event) == trace.process(work))
      return trace.name(event);
  }
  return "";
}

std::vector<std::string> open_ranges(const LinkedTrace& trace, const std::vector<Spot>& spots) {
  std::vector<std::string> paths(spots.size());
  for (const TraceEvent& event : trace.events()) {
    if (trace.activity(event) != Activity::kRange) continue;
    for (std::size_t i = 0; i < spots.size(); ++i) {
      const Spot& spot = spots[i];
      if (spot.host_time_ns >= event.start_ns && spot.host_time_ns < event.end_ns && spot.call != nullptr &&
          spot.call->lane == event.lane) {
        paths[i] += (paths[i].empty() ? "" : "/") + trace.name(event);
      }
    }
  }
  return paths;
}

/// The costliest operator of the costliest line.
CallSite costliest_site(const Trace& trace, const std::map<std::uint32_t, std::int64_t>& costs) {
  std::map<std::string_view, std::int64_t> by_line;
  for (const auto& [site, cost] : costs) by_line[trace.sites[site].function] += cost;
  const auto costliest = std::ranges::max_element(costs, {}, [&](const auto& entry) {
    return std::pair{by_line[trace.sites[entry.first].function], entry.second};
  });
  return costliest == costs.end() ? CallSite{} : trace.sites[costliest->first];
}

/// XLA's ranges serve to name the operator, and tell a user nothing else.
void name_operator(Place& place) {
  if (place.framework_operator.empty()) place.framework_operator = jax_operator_of(place.range);
  if (place.framework_operator.empty()) place.framework_operator = cupy_operator_of(place.kernel);
  if (const std::size_t module = place.range.find("XlaModule:"); module != std::string::npos)
    place.range.resize(std::max<std::size_t>(module, 1) - 1);
}

template <class Value>
Value most_common(const std::vector<Value>& values) {
  const auto best = std::ranges::max_element(
      values, {}, [&](const Value& value) { return std::ranges::count(values, value); });
  return best == values.end() ? Value{} : *best;
}

}  // namespace

void Location::note(const LinkedTrace& trace, const Spot& spot, std::int64_t cost_ns) {
  if (spot.call != nullptr && trace.site_index_of(*spot.call) != 0)
    cost_by_site_[trace.site_index_of(*spot.call)] += cost_ns;
  for (unsampled_ns_ += cost_ns; unsampled_ns_ >= step_ns_;) {
    unsampled_ns_ -= step_ns_;
    sample_.push_back(spot);
    if (sample_.size() < kMostSpots) continue;
    for (std::size_t i = 0; i < kMostSpots / 2; ++i) sample_[i] = sample_[2 * i + 1];
    sample_.resize(kMostSpots / 2);
    step_ns_ *= 2;
  }
}

Place Location::place(const LinkedTrace& trace, bool with_kernel) const {
  constexpr std::int64_t kFewestSamples = 5;
  std::int64_t samples = 0;
  for (const auto& [site, count] : samples_by_site_) samples += count;
  const CallSite site =
      costliest_site(trace.trace(), samples >= kFewestSamples ? samples_by_site_ : cost_by_site_);
  // The kernel and the range must be those of the site that is named.
  const auto is_at_site = [&](const Spot& spot) {
    return spot.call != nullptr && trace.site_of(*spot.call) == site;
  };
  const bool has_spots_at_site = std::ranges::any_of(sample_, is_at_site);
  std::vector<std::string> ranges = open_ranges(trace, sample_);
  std::vector<Place> places;
  for (std::size_t i = 0; i < sample_.size(); ++i) {
    const Spot& spot = sample_[i];
    if (has_spots_at_site && !is_at_site(spot)) continue;
    Place& place = places.emplace_back(Place{.range = std::move(ranges[i])});
    if (spot.work == nullptr) continue;
    if (with_kernel) place.kernel = trace.name(*spot.work);
    place.kernel_before = nearest_kernel(trace, *spot.work, -1, false);
    place.kernel_after = nearest_kernel(trace, *spot.work, +1, spot.gpu_idle);
  }
  Place place = most_common(places);
  place.function = site.function;
  place.source = site.source;
  place.framework = site.framework != Framework::kNone ? site.framework : trace.framework();
  place.framework_operator = site.framework_operator;
  name_operator(place);
  return place;
}

std::string Location::call(const LinkedTrace& trace) const {
  std::vector<std::string> names;
  for (const Spot& spot : sample_) {
    if (spot.call != nullptr) names.push_back(trace.name(*spot.call));
  }
  return most_common(names);
}

}  // namespace gtune
