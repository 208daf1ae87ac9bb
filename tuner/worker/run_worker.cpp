#include "tuner/worker/run_worker.hpp"

#include "common/child.hpp"
#include "tuner/gpu/gpu_device.hpp"
#include "tuner/gpu/verify/sanitized_run.hpp"
#include "tuner/measure/cpu_device.hpp"
#include "tuner/worker/sanitizer.hpp"
#include "tuner/worker/serve.hpp"

namespace gtune {

int run_worker(const Families& families, std::span<char*> argv) {
  const std::vector<std::string> arguments{argv.begin() + 1, argv.end()};
  if (!arguments.empty() && arguments[0] == kSanitizedWorker)
    return run_for_sanitizer(std::stoi(arguments.at(1)), arguments.at(2), arguments.at(3));
  const auto parent = channel_to_parent();
  if (arguments.at(0) == kSupervisingWorker) {
    supervise_sanitizer(*parent);
  } else if (arguments[0] == "cpu") {
    CpuDevice cpu{families};
    serve(cpu, *parent);
  } else {
    const auto gpu =
        make_gpu_device(families, std::stoi(arguments.at(1)), from_name<Purpose>(arguments[0]).value());
    gpu->wake();
    serve(*gpu, *parent);
  }
  return 0;
}

}  // namespace gtune
