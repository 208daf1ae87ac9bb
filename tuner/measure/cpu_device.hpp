#pragma once

#include <optional>

#include "tuner/measure/caller_buffers.hpp"
#include "tuner/measure/datasets.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

std::string cpu_model();

/// Runs the families' CPU versions.
class CpuDevice final : public Device {
 public:
  explicit CpuDevice(Families families) : families_{std::move(families)} {}

  DeviceInfo describe() override;
  Peaks measure_peaks(const Code& /*probes*/) override { return {}; }
  void prepare(const Setup& setup, std::span<const std::byte> input) override;
  std::vector<Measurement> measure(const Request& request) override;
  Trace trace(const Request& request) override;
  void load(const Workload& workload, const Candidate& candidate, const Constants& constants) override;
  Bytes apply(std::span<const std::byte> inputs) override;

 private:
  /// Returns how long the last call took.
  double verify(const CpuJob& job, Measurement& measurement);

  Families families_;
  Workload workload_;
  Datasets datasets_;
  std::optional<CallerBuffers> buffers_;
  CpuJob loaded_;
};

}  // namespace gtune
