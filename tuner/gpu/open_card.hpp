#pragma once

#include <list>
#include <set>

#include "profiler/capture/clocks.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/gpu/card_checker.hpp"
#include "tuner/gpu/card_clock.hpp"
#include "tuner/gpu/cubin_backend.hpp"
#include "tuner/gpu/gpu_call.hpp"
#include "tuner/gpu/gpu_device.hpp"

namespace gtune {

/// A card with a context. See Device for what each method does.
class OpenCard {
 public:
  OpenCard(const DeviceInfo& card, Purpose purpose);

  Limits measure_limits(const Code& probes);
  void prepare(const Families& families, const Setup& setup, std::span<const std::byte> input);
  std::vector<Measurement> measure(const Request& request);
  Trace trace(Tracer& tracer, const Candidate& candidate);
  std::optional<double> energy_j(const Request& request);
  CounterReport count(const Candidate& candidate);
  void load(const Family& family, const Workload& workload, const Candidate& candidate);
  Bytes apply(std::span<const std::byte> inputs);

 private:
  void prepare_spec(const SpecSetup& setup);
  std::shared_ptr<CubinBackend> backend_with(const Code& code);
  std::shared_ptr<GpuCall> make_call(const Candidate& candidate);
  std::shared_ptr<GpuCall> make_call(const Candidate& candidate, const runtime::Job& job);
  void run_and_wait(GpuCall& call);
  void fill_inputs(const CardChecker& checker);
  void restore();
  double verify(GpuCall& call, Measurement& result);
  double verify_again(GpuCall& call, const Config& config, Measurement& result);
  Timer timer(const std::shared_ptr<GpuCall>& call, double first_call_us, const Sampling& sampling,
              Cache cache);
  Trace trace_typical_call(Tracer& tracer, const std::function<void()>& run);

  DeviceInfo card_;
  Purpose purpose_;
  CardMonitor monitor_;
  std::shared_ptr<CubinBackend> backend_;
  CardClock clock_;
  RecyclingHost host_;

  const Family* family_ = nullptr;
  std::optional<spec::SpecFamily> spec_;
  CubinBackend::Constants constants_;
  Setup setup_;
  Datasets datasets_;
  std::list<CardChecker> checkers_;

  std::optional<CallerBuffers> buffers_;
  CallerMemory memory_ = CallerMemory::kDevice;
  const CardChecker* filled_from_ = nullptr;
  std::optional<runtime::Pipeline> loaded_;
  std::set<std::shared_ptr<CubinBackend>> counted_code_;  ///< Must outlive the reader.
  std::optional<CounterReader> counter_reader_;
};

}  // namespace gtune
