// Starts the workers and compilers that a command runs on.
#pragma once

#include <filesystem>
#include <memory>

#include "common/channel.hpp"
#include "db/records/device.hpp"
#include "db/store.hpp"
#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/sweep/options.hpp"

namespace gtune {

/// With neither member set, GPU 0 is used, or the CPU if there is no GPU.
struct DeviceChoice {
  std::optional<int> gpu;
  bool cpu = false;
};

struct OpenDevice {
  std::unique_ptr<Device> device;
  DeviceInfo info;
  int ordinal = 0;
  std::string why_not_gpu;  ///< Set when the CPU is used because there is no GPU.
};

/// This machine's devices, each behind a worker process.
class Devices {
 public:
  explicit Devices(std::filesystem::path worker) : worker_{std::move(worker)} {}

  [[nodiscard]] std::unique_ptr<Device> start_cpu() const;
  [[nodiscard]] std::unique_ptr<Device> start_gpu(int ordinal) const { return start("gpu", ordinal); }
  [[nodiscard]] std::unique_ptr<Device> start_tracer(int ordinal) const { return start("trace", ordinal); }
  [[nodiscard]] std::unique_ptr<Device> start_meter(int ordinal) const { return start("meter", ordinal); }

  /// In the order of their numbers. Throws NoDeviceError if there is none.
  [[nodiscard]] std::vector<DeviceInfo> gpus() const;
  /// Throws NoDeviceError.
  [[nodiscard]] OpenDevice open(DeviceChoice choice) const;
  /// The same, but a user's kernel never falls back to the CPU. Throws InputError if the CPU is chosen for
  /// one.
  [[nodiscard]] OpenDevice open_for(const Family& family, DeviceChoice choice) const;

  /// Stores the measured peaks of the GPU that has this UUID, unless they are stored, and completes its
  /// description. Throws if they must be measured while the GPU is shared.
  void measure_peaks_once(DeviceInfo& gpu, Store& store, bool is_shared, const Notify& notify) const;

 private:
  [[nodiscard]] std::unique_ptr<Device> start(const char* purpose, int ordinal) const;

  std::filesystem::path worker_;
};

/// The cores are divided among `pools` such pools.
std::unique_ptr<Compiler> start_compilers(double timeout_s = SweepOptions{}.compile_timeout_s, int pools = 1);

/// Describes a GPU where there is none to ask: an H100's size, with the architecture's shared memory.
DeviceInfo nominal_gpu(int compute_capability);

enum class Health : std::uint8_t { kOk, kWarning, kFailed };
constexpr auto names_of(Health /*tag*/) { return names("ok", "warning", "failed"); }

struct Checkup {
  std::string name;
  Health health = Health::kOk;
  std::string detail;  ///< With the fix, where one is needed.
};

struct Diagnosis {
  std::vector<Checkup> checkups;
  bool has_gpu = false;
};

/// Checks the GPU, the tools and the database, and runs `family` once on each device.
Diagnosis examine_machine(const Devices& devices, int gpu, const Family& family,
                          const std::filesystem::path& database);

/// Prevents other sweeps and checks on this machine, of any user, from timing on a GPU. The lock is released
/// when the process ends.
class GpuLock {
 public:
  /// Waits for the lock, and prints a message if it must wait. Does nothing for the CPU.
  explicit GpuLock(const DeviceInfo& device);

 private:
  std::unique_ptr<Channel> socket_;
};

}  // namespace gtune
