#pragma once

#include "db/records/run.hpp"
#include "tuner/cli/invocation.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {

/// What `apply` is to compute on images of this size and type, by the settings in its flags.
Workload workload_to_apply(const Invocation& invocation, Size size, ElementType precision,
                           std::int64_t images);

/// Throws InputError if the output is a file that `apply` reads: an input, a filter or a curve.
void check_inputs_stay(const Flags& flags);

/// Whether the family's result is an image like its input, and not a few numbers.
bool makes_images(const Family& family, Workload workload);

/// A device that runs the nearest winner, or else the default.
class Applier {
 public:
  Applier(const Invocation& invocation, const Adaptation& adaptation);

  /// One batch: each input's images after the other's. From the first batch on which the winner would not
  /// compute what the default does, the default runs.
  Bytes operator()(std::span<const std::byte> inputs);

  [[nodiscard]] const DeviceInfo& device() const { return open_.info; }
  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] bool is_tuned() const { return tuned_for_.has_value(); }
  /// What runs where, and why.
  [[nodiscard]] std::string description() const;

 private:
  void choose(const Config& config);
  void check_winner_on(std::span<const std::byte> inputs);
  void load();

  const Family& family_;
  Workload workload_;
  Workload on_device_;
  OpenDevice open_;
  Config config_;
  std::optional<Config> loaded_;
  std::optional<Workload> tuned_for_;
};

}  // namespace gtune
