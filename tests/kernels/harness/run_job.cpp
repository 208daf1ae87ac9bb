#include "tests/kernels/harness/run_job.hpp"

#include "kernels/probes/comparison.hpp"
#include "tests/kernels/harness/device_buffer.hpp"

namespace gtune::harness {
namespace {

using Computation = std::function<void(const runtime::Buffers&)>;

Batch compute(const Family& family, const Workload& workload, const Batch& inputs, Misalignment misalignment,
              const Computation& computation) {
  const Signature signature = family.signature(workload);
  runtime::Buffers buffers;
  std::vector<DeviceBuffer> ins;
  std::vector<DeviceBuffer> outs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    ins.emplace_back(inputs[i], misalignment.inputs * element_bytes(signature.inputs[i].type));
    buffers.inputs.at(i) = ins.back().data();
  }
  for (const BufferSpec& spec : signature.outputs) {
    outs.emplace_back(spec.bytes() * workload.batch, misalignment.outputs * element_bytes(spec.type));
    buffers.outputs.at(outs.size() - 1) = outs.back().data();
  }

  computation(buffers);

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (ins[i].contents() != inputs[i]) throw LaunchError{"an input was overwritten"};
  }
  Batch outputs;
  for (const DeviceBuffer& out : outs) {
    if (!out.front_is_untouched()) throw LaunchError{"memory ahead of an output was overwritten"};
    outputs.push_back(out.contents());
  }
  return outputs;
}

}  // namespace

Batch random_inputs(const Family& family, const Workload& workload) {
  Batch inputs;
  for (const BufferSpec& spec : family.signature(workload).inputs) {
    inputs.push_back(random_elements(spec.type, spec.elements * workload.batch, inputs.size() + 1));
  }
  return inputs;
}

Batch run_reference(const Family& family, const Workload& workload, const Batch& inputs) {
  return compute(family, workload, inputs, {}, [&](const runtime::Buffers& buffers) {
    family.reference(workload, buffers, workload.batch);
  });
}

Batch run_cpu_job(const Family& family, const Workload& workload, const Config& config, const Batch& inputs) {
  return compute(family, workload, inputs, {}, [&](const runtime::Buffers& buffers) {
    family.cpu_job(workload, config)(buffers, workload.batch);
  });
}

Batch run_job(const Family& family, const Workload& workload, const Config& config, const Batch& inputs,
              const Options& options, Misalignment misalignment) {
  const runtime::Job job = family.job(workload, config);
  const DeviceBuffer scratch{job.scratch_bytes * workload.batch};
  return compute(family, workload, inputs, misalignment, [&](runtime::Buffers buffers) {
    if (job.scratch_bytes > 0) buffers.scratch = scratch.data();
    HostBackend backend{options};
    job.enqueue(backend, buffers, workload.batch, nullptr);
  });
}

double allowed_gap(const Family& family, const Workload& workload, const Batch& inputs) {
  const Signature signature = family.signature(workload);
  double largest = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    largest = std::max(largest, largest_magnitude(inputs[i], signature.inputs[i].type));
  }
  return family.tolerance(workload) * largest;
}

testing::AssertionResult matches_reference(const Family& family, const Workload& workload,
                                           const Batch& inputs, const Batch& outputs) {
  const Batch expected = run_reference(family, workload, inputs);
  const double allowed = allowed_gap(family, workload, inputs);
  const Signature signature = family.signature(workload);
  for (std::size_t output = 0; output < expected.size(); ++output) {
    const BufferSpec& spec = signature.outputs[output];
    for (std::int64_t i = 0; i < spec.elements * workload.batch; ++i) {
      const double is = element_at(outputs.at(output).data(), spec.type, i);
      const double should_be = element_at(expected[output].data(), spec.type, i);
      if (probes::gap_between(is, should_be) <= allowed) continue;
      return testing::AssertionFailure()
             << to_text(workload) << ": " << spec.name << '[' << i << "] is " << is << ", not " << should_be;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace gtune::harness
