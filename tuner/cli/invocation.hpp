#pragma once

#include <filesystem>
#include <memory>

#include "kernels/family.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

namespace spec {
class SpecFamily;
}

enum class Exit : std::uint8_t {
  kDone = 0,
  kFailed = 1,
  kBadInput = 2,
  kNoDevice = 3,
  kRegression = 4,
  kInterrupted = 130
};

struct OpenDevice {
  std::unique_ptr<Device> device;
  DeviceInfo info;
  int ordinal = 0;
  std::string why_not_gpu;  ///< Set when the CPU stands in for a GPU that was not asked for by name.
};

/// What every command starts from.
struct Invocation {
  Families families;
  std::filesystem::path worker;  ///< The program that holds the same families.
  Flags flags;
  std::shared_ptr<spec::SpecFamily> spec;  ///< If the command names one; it is then among the families.

  std::string why_no_spec;  ///< If the family was swept from a spec file that cannot be read now.

  /// Throws InputError.
  [[nodiscard]] const Family& family() const;
  [[nodiscard]] std::filesystem::path database() const;
  /// " --db FILE" or " --example" if that was given, for a command that is suggested to the user.
  [[nodiscard]] std::string database_flag() const;

  [[nodiscard]] std::unique_ptr<Device> start_cpu() const;
  [[nodiscard]] std::unique_ptr<Device> start_gpu(int ordinal) const;
  [[nodiscard]] std::unique_ptr<Device> start_tracer(int ordinal) const;
  [[nodiscard]] std::unique_ptr<Device> start_meter(int ordinal) const;
  [[nodiscard]] int gpu_ordinal() const;
  /// By their numbers. Throws NoDeviceError if there is none.
  [[nodiscard]] std::vector<DeviceInfo> gpus() const;
  /// By --gpu and --cpu; with neither, GPU 0 or else the CPU. Throws NoDeviceError.
  [[nodiscard]] OpenDevice open_device() const;
};

/// `pools` share the cores.
std::unique_ptr<Compiler> start_compilers(double timeout_s, int pools = 1);

}  // namespace gtune
