#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "common/child.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "db/records/device.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/measure/caller_buffers.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {
namespace {

/// Machines that boot from one image may share its id and even its host name, but not a network adapter.
std::string identity_of_this_machine() {
  std::string identity = first_line_of(read_or_empty("/etc/machine-id"));
  if (identity.empty()) identity = first_line_of(read_or_empty("/proc/sys/kernel/random/boot_id"));
  if (identity.empty()) return "";
  std::set<std::string> addresses;
  std::error_code ignored;
  for (const auto& link : std::filesystem::directory_iterator{"/sys/class/net", ignored}) {
    if (exists(link.path() / "device", ignored))
      addresses.insert(first_line_of(read_or_empty(link.path() / "address")));
  }
  for (const std::string& address : addresses) identity += " " + address;
  return identity + " " + first_line_of(read_or_empty("/proc/sys/kernel/hostname"));
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(Families families) : families_{std::move(families)} {}

  DeviceInfo describe() override {
    return {.kind = DeviceKind::kCpu,
            .name = cpu_model(),
            .processors = usable_cores(),
            .uuid = machine_tag(identity_of_this_machine()),
            .host = cpu_model()};
  }

  Peaks measure_peaks(const Code& /*probes*/) override { return {}; }
  void prepare(const Setup& setup, std::span<const std::byte> input) override {
    buffers_.reset();
    workload_ = setup.workload;
    datasets_.update(find_family(families_, workload_.family), setup, input, Answers::kWith);
    buffers_.emplace(datasets_.all().front().signature, workload_.batch, allocate_pageable);
  }

  std::vector<Measurement> measure(const Request& request) override {
    std::vector<Measurement> results(request.candidates.size());
    std::vector<Timer> timers;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const CpuJob job =
          find_family(families_, workload_.family).cpu_job(workload_, request.candidates[i].config);
      const double first_call_us = verify(job, results[i]);
      if (results[i].status != Status::kOk) continue;
      timers.push_back(host_timer([this, job] { job(buffers_->pointers(), workload_.batch); }, first_call_us,
                                  request.sampling));
    }
    time_survivors(timers, request.sampling, results);
    return results;
  }

  Trace trace(const Request& /*request*/) override {
    throw TracingUnavailable{"a CPU has no transfers to trace"};
  }

  void load(const Workload& workload, const Candidate& candidate, const Constants& /*constants*/) override {
    workload_ = workload;
    loaded_ = find_family(families_, workload.family).cpu_job(workload, candidate.config);
  }

  Bytes apply(std::span<const std::byte> inputs) override {
    Bytes output;
    const Signature signature = find_family(families_, workload_.family).signature(workload_);
    runtime::Job sizes;
    for (const BufferSpec& buffer : signature.inputs) sizes.input_bytes.push_back(buffer.bytes());
    for (const BufferSpec& buffer : signature.outputs) sizes.output_bytes.push_back(buffer.bytes());
    loaded_(buffers_over(sizes, workload_.batch, inputs, output), workload_.batch);
    return output;
  }

 private:
  /// Returns how long the last call took.
  double verify(const CpuJob& job, Measurement& measurement) {
    double call_us = 0;
    for (const Dataset& dataset : datasets_.all()) {
      for (std::size_t i = 0; i < dataset.inputs.size(); ++i)
        fill_repeating(buffers_->inputs()[i], dataset.inputs[i]);
      for (std::size_t i = 0; i < dataset.expected.size(); ++i) poison(with_guards(buffers_->outputs()[i]));
      call_us = wall_us([&] { job(buffers_->pointers(), workload_.batch); });
      for (std::size_t i = 0; i < dataset.expected.size(); ++i) {
        const BufferSpec& spec = dataset.signature.outputs[i];
        judge(dataset, spec, workload_.batch, compare(buffers_->outputs()[i], dataset, i), measurement);
        if (!std::ranges::all_of(guards_of(buffers_->outputs()[i]), is_poison))
          mark_wrong("it wrote outside '" + spec.name + "'", measurement);
      }
    }
    return call_us;
  }

  Families families_;
  Workload workload_;
  Datasets datasets_;
  std::optional<CallerBuffers> buffers_;
  CpuJob loaded_;
};

}  // namespace

std::string cpu_model() {
  std::ifstream info{"/proc/cpuinfo"};
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") && line.find(": ") != std::string::npos)
      return line.substr(line.find(": ") + 2);
  }
  return "CPU";
}

std::unique_ptr<Device> make_cpu_device(Families families) {
  return std::make_unique<CpuDevice>(std::move(families));
}

}  // namespace gtune
