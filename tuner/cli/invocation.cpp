#include "tuner/cli/invocation.hpp"

#include <algorithm>

#include "db/location.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/compile/compile_pool.hpp"
#include "tuner/worker/worker_process.hpp"

namespace gtune {
namespace {

/// OpenMP's idle threads would spin for milliseconds, on cores that a GPU's timed call needs for its copies.
constexpr const char* kBriefSpin = "GOMP_SPINCOUNT=5000";
/// The CPU versions' threads must outwait the waking of all the others, or they sleep between any two calls.
/// On a virtual host with 16 cores that took 270 us a call.
constexpr const char* kLongSpin = "GOMP_SPINCOUNT=100000";

}  // namespace

const Family& Invocation::family() const {
  if (!why_no_spec.empty()) throw InputError{why_no_spec};
  return find_family(families, flags.family.value());
}

std::filesystem::path Invocation::database() const {
  if (flags.example) return example_database();
  if (flags.db && flags.db->empty()) throw InputError{"--db names no file"};
  if (flags.db) return *flags.db;
  return default_database();
}

std::string Invocation::database_flag() const {
  if (flags.example) return " --example";
  return flags.db ? " --db " + shell_quoted(*flags.db) : "";
}

std::unique_ptr<Device> Invocation::start_cpu() const {
  return std::make_unique<WorkerProcess>(Command{worker, {"cpu"}, {kLongSpin}});
}

std::unique_ptr<Device> Invocation::start_gpu(int ordinal) const {
  return std::make_unique<WorkerProcess>(Command{worker, {"gpu", std::to_string(ordinal)}, {kBriefSpin}});
}

std::unique_ptr<Device> Invocation::start_tracer(int ordinal) const {
  return std::make_unique<WorkerProcess>(Command{worker, {"trace", std::to_string(ordinal)}, {kBriefSpin}});
}

std::unique_ptr<Device> Invocation::start_meter(int ordinal) const {
  return std::make_unique<WorkerProcess>(Command{worker, {"meter", std::to_string(ordinal)}, {kBriefSpin}});
}

int Invocation::gpu_ordinal() const {
  return static_cast<int>(parse_integer("--gpu", flags.gpu.value_or("0"), 0, 1'000'000));
}

std::vector<DeviceInfo> Invocation::gpus() const {
  std::vector<DeviceInfo> gpus;
  try {
    for (;;) gpus.push_back(start_gpu(static_cast<int>(gpus.size()))->describe());
  } catch (const NoDeviceError&) {
    if (gpus.empty()) throw;
  }
  return gpus;
}

OpenDevice Invocation::open_device() const {
  OpenDevice open{.ordinal = gpu_ordinal()};
  if (!flags.cpu) {
    try {
      open.device = start_gpu(open.ordinal);
      open.info = open.device->describe();
      return open;
    } catch (const NoDeviceError& error) {
      if (flags.gpu) throw;
      open.why_not_gpu = error.what();
    }
  }
  open.device = start_cpu();
  open.info = open.device->describe();
  return open;
}

std::unique_ptr<Compiler> start_compilers(double timeout_s, int pools) {
  // Each takes up to 100 MB, and more than this only wait for the GPU.
  constexpr int kMostProcesses = 16;
  const CubinCache cache{from_environment("GTUNE_CACHE").value_or(xdg_folder("XDG_CACHE_HOME", ".cache"))};
  return std::make_unique<CompilePool>(Command{sibling_program("gtune-compiler")}, cache,
                                       std::clamp(usable_cores() / pools, 1, kMostProcesses),
                                       Seconds{timeout_s});
}

}  // namespace gtune
