#pragma once

#include <cupti_profiler_host.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "profiler/capture/counters/profiler_api.hpp"

namespace gtune {

/// Which of the metrics a chip has, and how they are spread over passes. Needs no GPU. Throws
/// CountersUnavailable.
class CounterPlan {
 public:
  /// `chip` is as "GH100". `availability` is CUPTI's image of the counters that this process may read, or
  /// empty for all of the chip's. `api` must outlive the plan.
  CounterPlan(const ProfilerApi& api, std::string chip, std::vector<std::uint8_t> availability = {});

  /// By the chip's own names.
  [[nodiscard]] std::vector<const char*> metrics() const { return chip_names_; }
  [[nodiscard]] std::span<const std::uint8_t> image() const { return image_; }

  /// Turns what was collected for one kernel into values.
  [[nodiscard]] Counters evaluate(std::span<const std::uint8_t> data, std::size_t kernel) const;

 private:
  using Host = std::shared_ptr<CUpti_Profiler_Host_Object>;

  [[nodiscard]] Host host_with(std::vector<const char*> metrics) const;
  [[nodiscard]] bool accepts(std::vector<const char*> metrics) const;

  const ProfilerApi& api_;
  std::string chip_;
  std::vector<std::uint8_t> availability_;
  std::vector<const char*> chip_names_;
  std::vector<const char*> usual_names_;
  Host host_;
  std::vector<std::uint8_t> image_;
};

}  // namespace gtune
