#include <fmt/core.h>

#include "common/child.hpp"
#include "common/files.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/gpu_device.hpp"
#include "tuner/gpu/verify/loaded_program.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/worker/wire.hpp"
#include "tuner/worker/worker_process.hpp"

namespace gtune {
namespace {

void run_once(int ordinal, const Setup& setup, const SanitizerRequest& request) {
  const DeviceInfo gpu = describe_gpu(ordinal);
  check(cudaSetDevice(ordinal), "opening the GPU");
  // A smaller size takes the leading part of the recorded data.
  const TestPlan& tuned = setup.user.value().plan;
  TestPlan plan = request.plan.value_or(tuned);
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    TestBuffer& buffer = plan.buffers[i];
    if (!buffer.is_recorded) continue;
    buffer.contents = tuned.buffers.at(i).contents;
    buffer.contents.resize(static_cast<std::size_t>(buffer.count) * element_bytes(buffer.type));
  }
  CubinBackend backend{gpu_of(gpu)};
  backend.load(request.candidate.code, constants_for(plan, setup.seed));
  const runtime::Job job = job_of(request.candidate.launches.value());
  if (!job.refusal.empty()) throw std::runtime_error{job.refusal};

  const Dataset data = inputs_for(plan, 1, setup.seed);
  const runtime::OwnedStream stream = make_stream();
  std::map<std::string, runtime::Allocation> memory;
  const auto address_of = [&](const BufferSpec& buffer) {
    runtime::Allocation& own = memory[buffer.name];
    if (!own) own = gpu_memory(buffer.bytes());
    return own.get();
  };
  runtime::Buffers buffers;
  for (std::size_t i = 0; i < data.inputs.size(); ++i) {
    buffers.inputs.at(i) = address_of(data.signature.inputs[i]);
    backend.copy(address_of(data.signature.inputs[i]), data.inputs[i].data(), data.inputs[i].size(),
                 stream.get());
  }
  for (std::size_t i = 0; i < data.signature.outputs.size(); ++i)
    buffers.outputs.at(i) = address_of(data.signature.outputs[i]);
  const runtime::Allocation scratch = gpu_memory(job.scratch_bytes + 1);
  buffers.scratch = scratch.get();
  job.enqueue(backend, buffers, 1, stream.get());
  check(backend.take_status(), "launching");
  check(cudaStreamSynchronize(stream.get()), "running");
}

/// The main function of the worker that runs under compute-sanitizer. It makes one call on buffers without
/// guard bytes, so that the tool knows their true bounds. The files hold a Setup and a SanitizerRequest.
/// Returns the exit status.
int run_for_sanitizer(int ordinal, const std::filesystem::path& setup,
                      const std::filesystem::path& request) try {
  constexpr std::uint64_t kMostBytes = std::numeric_limits<std::uint64_t>::max();
  run_once(ordinal, decode<Setup>(read_file(setup, kMostBytes)),
           decode<SanitizerRequest>(read_file(request, kMostBytes)));
  fmt::print("{}\n", kSanitizedRunEnded);
  return 0;
} catch (const std::exception& error) {
  fmt::print("{}\n", error.what());
  return 1;
}

}  // namespace

int run_worker(const Families& families, std::span<char*> argv) {
  const std::vector<std::string> arguments{argv.begin() + 1, argv.end()};
  if (!arguments.empty() && arguments[0] == kSanitizedWorker)
    return run_for_sanitizer(std::stoi(arguments.at(1)), arguments.at(2), arguments.at(3));
  const auto parent = channel_to_parent();
  if (arguments.at(0) == kSupervisingWorker) {
    supervise_sanitizer(*parent);
  } else if (arguments[0] == "cpu") {
    serve(*make_cpu_device(families), *parent);
  } else {
    const auto gpu =
        make_gpu_device(families, std::stoi(arguments.at(1)), from_name<Purpose>(arguments[0]).value());
    gpu->wake();
    serve(*gpu, *parent);
  }
  return 0;
}

}  // namespace gtune
