#pragma once

#include <memory>
#include <optional>
#include <string>

#include "db/records/trial.hpp"

namespace gtune {

/// Asks NVML about one card. Never throws: without NVML, or for what the card will not tell, answers are
/// absent.
class CardMonitor {
 public:
  /// `uuid` reads "GPU-..." as nvidia-smi prints it. NVML's numbering is unrelated to CUDA's.
  explicit CardMonitor(const std::string& uuid);
  CardMonitor(CardMonitor&& other) noexcept;
  CardMonitor& operator=(CardMonitor&& other) noexcept;
  ~CardMonitor();

  /// Polls at most every 50 ms, and repeats the last answer in between. Ask while the card is under load.
  [[nodiscard]] Conditions conditions();

  /// The multiprocessors' highest clock.
  [[nodiscard]] std::optional<int> top_clock_mhz() const;

  /// What the whole card has used since the driver was loaded. It rises in steps, up to 100 ms apart.
  [[nodiscard]] std::optional<double> energy_j() const;

  [[nodiscard]] std::optional<std::int64_t> free_bytes() const;

  /// Such as "580.65.06".
  [[nodiscard]] std::optional<std::string> driver_version() const;

  /// Such as "PCIe 5 x16": the most that card and host can do, since an idle link slows itself down.
  [[nodiscard]] std::optional<std::string> link() const;

 private:
  struct Card;
  std::unique_ptr<Card> card_;
};

}  // namespace gtune
