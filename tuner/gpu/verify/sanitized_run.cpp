#include "tuner/gpu/verify/sanitized_run.hpp"

#include <fmt/core.h>

#include "common/files.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/discovery.hpp"
#include "tuner/gpu/verify/loaded_program.hpp"
#include "tuner/worker/sanitizer.hpp"
#include "tuner/worker/wire.hpp"

namespace gtune {
namespace {

void run_once(int ordinal, const Setup& setup, const SanitizerRequest& request) {
  const DeviceInfo gpu = describe_gpu(ordinal);
  check(cudaSetDevice(ordinal), "opening the GPU");
  spec::SpecFamily family{spec_of(setup.spec.value())};
  family.use_gpu(gpu);
  CubinBackend backend{gpu_of(gpu)};
  backend.load(request.candidate.code, spec::constants_for(family.spec(), request.data, setup.seed));
  const runtime::Job job =
      family.job(request.launch, request.candidate.config, request.candidate.code.at(0).facts.layouts);
  if (!job.refusal.empty()) throw std::runtime_error{job.refusal};

  const Dataset data = spec::inputs_for(family.spec(), request.data, setup.seed);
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

}  // namespace

int run_for_sanitizer(int ordinal, const std::filesystem::path& setup,
                      const std::filesystem::path& request) try {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30U;
  run_once(ordinal, decode<Setup>(read_file(setup, kMostBytes)),
           decode<SanitizerRequest>(read_file(request, kMostBytes)));
  fmt::print("{}\n", kSanitizedRunEnded);
  return 0;
} catch (const std::exception& error) {
  fmt::print("{}\n", error.what());
  return 1;
}

}  // namespace gtune
