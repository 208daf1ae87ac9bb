#include "tuner/gpu/reference_run.hpp"

#include "tuner/gpu/cuda_check.hpp"
#include "tuner/measure/caller_buffers.hpp"

namespace gtune {

std::vector<Bytes> run_reference(CubinBackend& backend, const runtime::Job& job, const Dataset& dataset,
                                 std::int64_t items, std::byte blank) {
  const runtime::OwnedStream stream = make_stream();
  const auto clear = [&](std::byte* memory, std::size_t bytes) {
    check(cudaMemsetAsync(memory, static_cast<int>(blank), bytes, stream.get()), "clearing memory");
  };
  const CallerBuffers buffers{dataset.signature, items, card_memory};
  runtime::Buffers pointers = buffers.pointers();
  const std::size_t scratch_bytes = job.scratch_bytes * static_cast<std::size_t>(items) + 1;
  const runtime::Allocation scratch = card_memory(scratch_bytes);
  clear(pointers.scratch = scratch.get(), scratch_bytes);
  for (const std::span<std::byte> output : buffers.outputs()) clear(output.data(), output.size());
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i)
    backend.copy(buffers.inputs()[i].data(), dataset.inputs[i].data(), dataset.inputs[i].size(),
                 stream.get());
  check(backend.take_status(), "copying test data");

  job.enqueue(backend, pointers, items, stream.get());
  check(backend.take_status(), "launching");
  check(cudaStreamSynchronize(stream.get()), "running");

  std::vector<Bytes> outputs;
  for (const std::span<std::byte> output : buffers.outputs())
    backend.copy(outputs.emplace_back(output.size()).data(), output.data(), output.size(), stream.get());
  check(backend.take_status(), "copying the answer");
  check(cudaStreamSynchronize(stream.get()), "copying the answer");
  return outputs;
}

}  // namespace gtune
