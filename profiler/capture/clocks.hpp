#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/records/trial.hpp"

namespace gtune {

/// As nvidia-smi prints it, and as NVML takes it.
inline std::string uuid_text(std::span<const char, 16> uuid) {
  constexpr const char* kDigits = "0123456789abcdef";
  std::string text = "GPU";
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid[i]);
    text += {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return text;
}

struct NvmlDevice;

/// Asks NVML about one GPU. Never throws: without NVML, or for what the GPU will not tell, answers are
/// absent.
class GpuMonitor {
 public:
  /// `uuid` reads "GPU-..." as nvidia-smi prints it. NVML's numbering is unrelated to CUDA's.
  explicit GpuMonitor(const std::string& uuid);

  /// Polls at most every 50 ms, and repeats the last answer in between. Ask while the GPU is under load.
  [[nodiscard]] Conditions conditions();

  /// The multiprocessors' highest clock.
  [[nodiscard]] std::optional<int> top_clock_mhz() const;

  /// What the whole GPU has used since the driver was loaded. It rises in steps, up to 100 ms apart.
  [[nodiscard]] std::optional<double> energy_j() const;

  [[nodiscard]] std::optional<std::int64_t> free_bytes() const;

  /// The part of NVML's last period in which a kernel of any process ran.
  [[nodiscard]] std::optional<int> utilization_percent() const;

  /// The processes that have a context on the GPU. In a container these may be the host's ids.
  [[nodiscard]] std::vector<std::int64_t> process_ids() const;

  /// The highest utilization of each process that NVML has sampled since then.
  [[nodiscard]] std::optional<std::map<std::int64_t, int>> utilization_percent_by_process(
      std::chrono::system_clock::time_point since) const;

  /// Such as "580.65.06".
  [[nodiscard]] std::optional<std::string> driver_version() const;

  /// Such as "PCIe 5 x16". This is the maximum for the GPU and host, because an idle PCIe link lowers its
  /// speed.
  [[nodiscard]] std::optional<std::string> link() const;

 private:
  std::shared_ptr<void> session_;  ///< Shuts NVML down, which counts its users.
  NvmlDevice* device_ = nullptr;
  Conditions conditions_;
  std::optional<std::chrono::steady_clock::time_point> polled_at_;
};

}  // namespace gtune
