#pragma once

#include "tuner/devices/devices.hpp"
#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/results/stored_winners.hpp"

namespace gtune {

/// Whether the family's result is an image like its input, and not a few numbers.
bool makes_images(const Family& family, Workload workload);

/// A device that runs the nearest winner, or else the default configuration.
class Applier {
 public:
  /// `constants` are those of a user's family that have no fixed contents.
  Applier(const WinnerSource& source, const Adaptation& adaptation, OpenDevice device, Notify notify,
          Constants constants = {});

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
  [[nodiscard]] std::optional<Winner> nearest_built_in(const WinnerSource& source) const;
  void choose(const Config& config);
  void check_winner_on(std::span<const std::byte> inputs);
  void load();

  const Family& family_;
  Workload workload_;
  Workload on_device_;
  OpenDevice open_;
  Notify notify_;
  Constants constants_;
  Config config_;
  std::optional<Config> loaded_;
  std::optional<Workload> tuned_for_;
};

struct ArrayRequest {
  /// One for each input and each constant that has no fixed contents, in the order of the user's file.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<Size> size;              ///< If unset, it follows from the inputs.
  std::optional<ElementType> precision;  ///< If unset, it follows from the inputs.
  std::map<std::string, std::vector<Value>> settings;
};

/// One call of a user's family on arrays in files.
struct ArrayCall {
  Workload workload;
  Bytes inputs;  ///< One after the other, as Device::apply takes them.
  Constants constants;
  std::vector<BufferSpec> outputs;  ///< With the shapes that their files get.
};

/// Reads the inputs, and checks that writing the outputs would destroy nothing. Throws InputError.
ArrayCall read_call(const UserFamily& family, const ArrayRequest& request, const Notify& notify);

/// Splits what Device::apply returned among the output files.
void write_outputs(const ArrayCall& call, const std::vector<std::string>& files,
                   std::span<const std::byte> result);

}  // namespace gtune
