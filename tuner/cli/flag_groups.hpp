// The flags that several commands take. Each function that interprets them throws InputError.
#pragma once

#include "tuner/cli/flags.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/images/image.hpp"
#include "tuner/planning/defaults.hpp"

namespace gtune {

struct DeviceFlags {
  FlagText gpu;
  bool cpu = false;

  Flag gpu_flag(std::string help = "Use this GPU; never falls back to the CPU") {
    return {"--gpu", &gpu, "N", std::move(help)};
  }
  Flag cpu_flag() { return excluding("--gpu", {"--cpu", &cpu, "", "Use the CPU"}); }
  [[nodiscard]] DeviceChoice choice() const;
};

/// Each command has help texts of its own for these. Repeated values count once.
struct WorkloadFlags {
  FlagList sizes;
  FlagList precisions;
  FlagList batches;
  FlagList memory;
  FlagList sets;

  [[nodiscard]] std::vector<Size> sizes_for(const Family& family) const;
  [[nodiscard]] std::vector<ElementType> precision_list() const;
  /// Also refuses a precision that a user's file does not list.
  [[nodiscard]] std::vector<ElementType> precisions_for(const Family& family) const;
  [[nodiscard]] Integers batch_list() const;
  [[nodiscard]] std::vector<MemoryMode> modes() const;
  [[nodiscard]] Assignments assignments_for(const Family& family) const;
};

struct ImageFlags {
  FlagText axes;

  Flag axes_flag() {
    return {"--axes", &axes, "hwc|nhw",
            "Whether an array with three axes is one picture with channels, or several images"};
  }
  [[nodiscard]] Image read(const std::string& file) const { return read_image(file, axes_named(axes)); }
};

struct FindingsFlags {
  FlagText top;
  bool all = false;
  bool no_counters = false;

  Flag top_flag() { return {"--top", &top, "N", "Show this many findings [5]"}; }
  Flag all_flag() { return excluding("--top", {"--all", &all, "", "Show every finding"}); }
  Flag no_counters_flag() { return {"--no-counters", &no_counters, "", "Judge without hardware counters"}; }
  [[nodiscard]] std::size_t most_findings() const;
};

struct WinnerKindFlags {
  FlagText cache;
  FlagText objective;

  Flag cache_flag() {
    return {"--cache", &cache, "C", "cold prefers the winners of sweeps with --cache cold [warm]"};
  }
  Flag objective_flag() {
    return {"--objective", &objective, "O", "energy prefers the winners of sweeps for energy"};
  }
  [[nodiscard]] WinnerKind preferred() const;
};

inline Flag recorded_objective_flag(FlagText& objective) {
  return {"--objective", &objective, "O",
          "What the best is chosen by: time, min:NAME or max:NAME [the file's objective]"};
}

std::uint64_t parse_seed(const FlagText& seed);

}  // namespace gtune
