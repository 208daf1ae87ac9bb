#include "tests/kernels/harness/run_job.hpp"

#include "kernels/dataset.hpp"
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
    inputs.push_back(random_elements(spec.type, spec.elements() * workload.batch, inputs.size() + 1));
  }
  return inputs;
}

Batch run_reference(const Family& family, const Workload& workload, const Batch& inputs) {
  return compute(family, workload, inputs, {}, [&](const runtime::Buffers& buffers) {
    family.task(workload).reference(buffers, workload.batch);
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
  if (!job.refusal.empty()) throw LaunchError{job.refusal};
  const DeviceBuffer scratch{job.scratch_bytes * workload.batch};
  const DeviceBuffer kept{job.kept_bytes};
  const DeviceBuffer host_scratch{job.host_scratch_bytes * workload.batch};
  const auto with_own = [&](runtime::Buffers buffers) {
    if (job.scratch_bytes > 0) buffers.scratch = scratch.data();
    if (job.kept_bytes > 0) buffers.kept = kept.data();
    if (job.host_scratch_bytes > 0) buffers.host_scratch = host_scratch.data();
    return buffers;
  };
  HostBackend backend{options};
  const auto call = [&](std::int64_t items) {
    return compute(family, workload, inputs, misalignment, [&](const runtime::Buffers& buffers) {
      job.enqueue(backend, with_own(buffers), items, nullptr);
    });
  };
  if (job.prepare) {
    job.prepare(backend, with_own({}), workload.batch, nullptr);
    call(1);
  }
  return call(workload.batch);
}

double allowed_gap(const Family& family, const Workload& workload, const Batch& inputs) {
  const Signature signature = family.signature(workload);
  double largest = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    largest = std::max(largest, largest_magnitude(inputs[i], signature.inputs[i].type));
  }
  return family.task(workload).tolerance * family.task(workload).gain * largest;
}

testing::AssertionResult matches_reference(const Family& family, const Workload& workload,
                                           const Batch& inputs, const Batch& outputs) {
  const Dataset dataset = with_answers(family, workload, inputs);
  for (std::size_t output = 0; output < dataset.expected.size(); ++output) {
    const BufferSpec& spec = dataset.signature.outputs[output];
    if (outputs.at(output).size() != dataset.expected[output].size())
      return testing::AssertionFailure() << spec.name << " has the wrong size";
    const probes::Comparison comparison = compare(outputs[output], dataset, output);
    if (comparison.mismatches == 0) continue;
    const std::size_t i = comparison.last_mismatch;
    return testing::AssertionFailure() << to_text(workload) << ": " << spec.name << '[' << i << "] is "
                                       << element_at(outputs[output].data(), spec.type, i) << ", not "
                                       << element_at(dataset.expected[output].data(), spec.type, i);
  }
  return testing::AssertionSuccess();
}

}  // namespace gtune::harness
