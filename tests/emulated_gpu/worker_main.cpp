// The emulated GPU's gtune-worker.
#include "profiler/analysis/roofline.hpp"
#include "tests/kernels/harness/registry.hpp"

#include "kernels/probes/allowances.cuh"
#include "kernels/probes/restore.cuh"
#include "kernels/probes/test_data.cuh"
#include "tuner/gpu/gpu_clock.hpp"
#include "tuner/worker/worker_process.hpp"

GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned char>);
GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned short>);
GTUNE_HOST_KERNEL(gtune::probes::compare<float>);
GTUNE_HOST_KERNEL(gtune::probes::compare<double>);
GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned>);
GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned long long>);
GTUNE_HOST_KERNEL(gtune::probes::compare<gtune::probes::Word16>);
GTUNE_HOST_KERNEL(gtune::probes::compare<gtune::probes::Brain16>);
GTUNE_HOST_KERNEL(gtune::probes::compare<signed char>);
GTUNE_HOST_KERNEL(gtune::probes::compare<short>);
GTUNE_HOST_KERNEL(gtune::probes::compare<int>);
GTUNE_HOST_KERNEL(gtune::probes::compare<long long>);
GTUNE_HOST_KERNEL(gtune::probes::restore<gtune::Vector<unsigned, 4>>);
GTUNE_HOST_KERNEL(gtune::probes::draw<double>);
GTUNE_HOST_KERNEL(gtune::probes::nudge<double>);
GTUNE_HOST_KERNEL(gtune::probes::survey<double>);
GTUNE_HOST_KERNEL(gtune::probes::class_scales<double>);
GTUNE_HOST_KERNEL(gtune::probes::allow<double>);
GTUNE_HOST_KERNEL(gtune::probes::spread_by_nudge<double>);
GTUNE_HOST_KERNEL(gtune::probes::spread_by_scaling<double>);
GTUNE_HOST_KERNEL(gtune::probes::judge<double>);

/// Replaces the library's function, because an emulated GPU has no peaks worth measuring. A test can set the
/// bandwidth of its L2.
gtune::Peaks gtune::measure_gpu_peaks(runtime::CudaBackend& /*backend*/, GpuClock& /*clock*/,
                                      const DeviceInfo& /*GPU*/) {
  const char* bandwidth = std::getenv("EMULATED_L2_GBPS");
  return bandwidth != nullptr ? Peaks{{peak::kL2, std::stod(bandwidth)}} : Peaks{};
}

int main(int argc, char** argv) {
  // Its launches are as slow as a shared GPU's.
  setenv("GTUNE_SHARE_CARD", "1", 1);
  return gtune::run_worker({}, {argv, static_cast<std::size_t>(argc)});
}
