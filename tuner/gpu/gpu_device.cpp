#include "tuner/gpu/gpu_device.hpp"

#include <list>

#include "db/records/errors.hpp"
#include "profiler/analysis/floor.hpp"
#include "profiler/capture/clocks.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/counters/profiler_api.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/gpu/card_checker.hpp"
#include "tuner/gpu/card_limits.hpp"
#include "tuner/gpu/counting_backend.hpp"
#include "tuner/gpu/cubin_backend.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/discovery.hpp"
#include "tuner/gpu/gpu_call.hpp"
#include "tuner/measure/energy.hpp"
#include "tuner/measure/transfer_config.hpp"

namespace gtune {
namespace {

runtime::Allocation managed_memory(std::size_t bytes) {
  // Asking for more than is free can hang a card, so a third of that is the most for each buffer.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for free memory");
  void* memory = nullptr;
  check(bytes < free_bytes / 3 ? cudaMallocManaged(&memory, bytes) : cudaErrorMemoryAllocation,
        "allocating managed memory");
  return {static_cast<std::byte*>(memory), runtime::Releaser<cudaFree>{}};
}

CallerBuffers::Allocator allocator_for(CallerMemory memory) {
  constexpr std::array kAllocators{card_memory, allocate_pageable, pinned_memory, managed_memory};
  return kAllocators.at(static_cast<std::size_t>(memory));
}

std::int64_t bytes_migrated_up(const Trace& trace) {
  std::int64_t bytes = 0;
  for (const TraceEvent& event : trace.events)
    bytes += event.activity == Activity::kMigrationUp ? event.bytes : 0;
  return bytes;
}

/// A card with a context.
class OpenCard {
 public:
  OpenCard(const DeviceInfo& card, Purpose purpose)
      : card_{card},
        purpose_{purpose},
        monitor_{card.uuid},
        backend_{card_of(card)},
        clock_{backend_, card} {}

  Limits measure_limits(const Code& probes) {
    backend_.load(probes);
    Limits limits = measure_card_limits(backend_, clock_, card_);
    if (const auto top_mhz = monitor_.top_clock_mhz()) limits[limit::kTopClock] = *top_mhz;
    return limits;
  }

  void prepare(const Family& family, const Setup& setup, std::span<const std::byte> input) {
    family_ = &family;
    setup_ = setup;
    backend_.load(setup.probes);
    buffers_.reset();
    host_.release_unused();
    if (datasets_.update(family, setup, input,
                         purpose_ == Purpose::kMeasuring ? Answers::kWith : Answers::kWithout)) {
      checkers_.clear();
      for (const Dataset& dataset : datasets_.all())
        checkers_.emplace_back(dataset, backend_, clock_.stream());
    }
  }

  std::vector<Measurement> measure(const Request& request) {
    std::vector<Measurement> results(request.candidates.size());
    std::vector<Timer> timers;
    for (std::size_t i = 0; i < results.size(); ++i) {
      try {
        const std::shared_ptr<GpuCall> call = make_call(request.candidates[i]);
        const double first_call_us = verify(*call, results[i]);
        if (results[i].status == Status::kOk)
          timers.push_back(timer(call, first_call_us, request.sampling, setup_.cache));
      } catch (const CudaError& error) {
        // What was merely refused leaves the context working; a fault does not.
        static_cast<void>(cudaGetLastError());
        if (cudaDeviceSynchronize() != cudaSuccess) throw;
        results[i] = {Status::kInvalid, error.what()};
      }
    }

    time_survivors(timers, request.sampling, results);
    for (Measurement& result : results) result.conditions = monitor_.conditions();
    return results;
  }

  Trace trace(Tracer& tracer, const Candidate& candidate) {
    const std::shared_ptr<GpuCall> call = make_call(candidate);
    fill_inputs(checkers_.back());
    checkers_.back().poison_outputs(*buffers_, memory_);
    const auto run = [&] { run_and_wait(*call); };
    clock_.warm_up();

    Trace trace = trace_typical_call(tracer, run);
    trace.transfers_hidden = memory_mode(candidate.config) == MemoryMode::kMapped;
    if (memory_ != CallerMemory::kManaged) return trace;

    // The driver now and then drops paging records without counting them, and its stalls then read as
    // compute. The host has touched every page of both the input and the output, so nearly all must have gone
    // up.
    const Work work = work_of(*family_, setup_.workload);
    const auto is_whole = [&](const Trace& attempt) {
      return bytes_migrated_up(attempt) >= (work.input_bytes + work.output_bytes) / 10 * 9;
    };
    if (tracer.records_migrations() && !is_whole(trace)) trace = trace_typical_call(tracer, run);
    trace.transfers_hidden = !is_whole(trace);
    return trace;
  }

  std::optional<double> energy_j(const Request& request) {
    const std::shared_ptr<GpuCall> call = make_call(request.candidates.at(0));
    fill_inputs(checkers_.back());
    run_and_wait(*call);
    const double call_us = wall_us([&] { run_and_wait(*call); });
    // Emptying L2 would be billed to the call.
    return energy_per_call_j(
        timer(call, call_us, request.sampling, Cache::kWarm), [this] { return monitor_.energy_j(); },
        request.sampling.budget_us);
  }

  CounterReport count(const Candidate& candidate) try {
    if (!counter_reader_) counter_reader_.emplace();
    CounterReport report;
    bool counting = false;
    runtime::Job job = family_->job(setup_.workload, candidate.config);
    job.enqueue = [&, enqueue = job.enqueue](runtime::Backend& backend, const auto&... work) {
      CountingBackend counter{backend, *counter_reader_, report.kernels};
      enqueue(counting ? counter : backend, work...);
    };
    const std::shared_ptr<GpuCall> call = make_call(candidate, job);
    fill_inputs(checkers_.back());
    run_and_wait(*call);
    if (setup_.cache == Cache::kCold) clock_.flush_l2();
    counting = true;
    run_and_wait(*call);
    return report;
  } catch (const CountersUnavailable& error) {
    return {{}, error.what()};
  }

  void load(const Family& family, const Workload& workload, const Candidate& candidate) {
    family_ = &family;
    setup_.workload = workload;
    backend_.load(candidate.code);
    loaded_.emplace(backend_, host_, family.job(workload, candidate.config), transfer_of(candidate.config));
    check(loaded_->allocate(), "allocating the pipeline");
  }

  Bytes apply(std::span<const std::byte> inputs) {
    const Workload& workload = setup_.workload;
    Bytes output;
    check(loaded_.value().run(buffers_over(family_->signature(workload), workload.batch, inputs, output),
                              workload.batch),
          "running");
    return output;
  }

 private:
  std::shared_ptr<GpuCall> make_call(const Candidate& candidate) {
    return make_call(candidate, family_->job(setup_.workload, candidate.config));
  }

  /// Only one kind of caller's memory is held at a time, which bounds the host's memory.
  std::shared_ptr<GpuCall> make_call(const Candidate& candidate, const runtime::Job& job) {
    const runtime::Transfer transfer = transfer_of(candidate.config);
    const CallerMemory memory = caller_memory(memory_mode(candidate.config));
    const std::int64_t items = memory == CallerMemory::kDevice ? transfer.chunk : setup_.workload.batch;
    if (!buffers_ || memory_ != memory || buffers_->items() != items) {
      buffers_.reset();
      filled_from_ = nullptr;
      memory_ = memory;
      if (memory != CallerMemory::kPageable) host_.release_unused();
      buffers_.emplace(family_->signature(setup_.workload), items, allocator_for(memory));
    }
    backend_.load(candidate.code);
    return std::make_shared<GpuCall>(backend_, host_, job, transfer, *buffers_, setup_.workload.batch);
  }

  void run_and_wait(GpuCall& call) {
    if (memory_ != CallerMemory::kDevice) return call.run();
    check(call.enqueue(clock_.stream()), "launching");
    check(cudaStreamSynchronize(clock_.stream()), "running");
  }

  void fill_inputs(const CardChecker& checker) {
    if (filled_from_ != &checker) checker.fill_inputs(*buffers_, memory_);
    filled_from_ = &checker;
  }

  /// Returns how long the last call took.
  double verify(GpuCall& call, Measurement& result) {
    clock_.warm_up();
    double call_us = 0;
    for (const CardChecker& checker : checkers_) {
      if (checker.dataset().kernel_only && memory_ != CallerMemory::kDevice) continue;
      fill_inputs(checker);
      checker.poison_outputs(*buffers_, memory_);
      call_us = memory_ == CallerMemory::kDevice
                    ? clock_.once_us([&](cudaStream_t stream) { return call.enqueue(stream); })
                    : wall_us([&] { call.run(); });
      checker.check_results(*buffers_, memory_, result);
    }
    if (result.status != Status::kOk) {
      // It may have spoilt the input for the next candidate, and for those that are waiting to be timed.
      filled_from_ = nullptr;
      fill_inputs(checkers_.back());
    }
    return call_us;
  }

  Timer timer(const std::shared_ptr<GpuCall>& call, double first_call_us, const Sampling& sampling,
              Cache cache) {
    if (memory_ == CallerMemory::kDevice) {
      Timer timer = clock_.timer([call](cudaStream_t stream) { return call->enqueue(stream); }, first_call_us,
                                 sampling, cache);
      // A graph does not keep the scratch memory that it uses alive.
      timer.sample_us = [call, sample_us = std::move(timer.sample_us)] { return sample_us(); };
      return timer;
    }
    Timer warm = host_timer([call] { call->run(); }, first_call_us, sampling);
    if (cache == Cache::kWarm) return warm;
    return {1, [this, call] {
              clock_.flush_l2();
              return wall_us([&] { call->run(); });
            }};
  }

  /// A short call runs several times and the middle one is kept, so that no hiccup stands for it.
  Trace trace_typical_call(Tracer& tracer, const std::function<void()>& run) {
    struct Call {
      std::int64_t start_ns = 0;
      std::int64_t end_ns = 0;
      std::vector<HostSpan> host_copies;
    };
    const double first_call_us = wall_us(run);
    tracer.begin();
    std::vector<Call> calls(first_call_us < 5e3 ? 5 : first_call_us < 20e3 ? 3 : 1);
    // CUPTI sets its buffers up on the first launch.
    clock_.flush_l2();
    for (Call& call : calls) {
      if (setup_.cache == Cache::kCold) clock_.flush_l2();
      host_.note_copies_in(&call.host_copies);
      call.start_ns = Tracer::now_ns();
      run();
      call.end_ns = Tracer::now_ns();
      host_.note_copies_in(nullptr);
    }
    std::ranges::sort(calls, {}, [](const Call& call) { return call.end_ns - call.start_ns; });
    const Call& typical = calls[calls.size() / 2];
    return tracer.end(typical.start_ns, typical.end_ns, typical.host_copies);
  }

  DeviceInfo card_;
  Purpose purpose_;
  CardMonitor monitor_;
  CubinBackend backend_;
  CardClock clock_;
  RecyclingHost host_;

  const Family* family_ = nullptr;
  Setup setup_;
  Datasets datasets_;
  std::list<CardChecker> checkers_;

  std::optional<CallerBuffers> buffers_;
  CallerMemory memory_ = CallerMemory::kDevice;
  const CardChecker* filled_from_ = nullptr;
  std::optional<runtime::Pipeline> loaded_;
  std::optional<CounterReader> counter_reader_;
};

/// Creates the context only when there is work: a sweep that reuses every trial never needs one.
class GpuDevice final : public Device {
 public:
  GpuDevice(Families families, int ordinal, Purpose purpose)
      : families_{std::move(families)}, ordinal_{ordinal}, purpose_{purpose} {}

  DeviceInfo describe() override { return describe_gpu(ordinal_); }
  Limits measure_limits(const Code& probes) override { return open().measure_limits(probes); }
  void prepare(const Setup& setup, std::span<const std::byte> input) override {
    open().prepare(find_family(families_, setup.workload.family), setup, input);
  }
  std::vector<Measurement> measure(const Request& request) override { return open().measure(request); }
  Trace trace(const Request& request) override {
    return open().trace(tracer_.value(), request.candidates.at(0));
  }
  Instruments instruments() override {
    return {counters_allowed().value_or(true) ? "" : why_no_counters(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, ""),
            CardMonitor{describe().uuid}.energy_j().has_value()};
  }
  CounterReport count(const Request& request) override { return open().count(request.candidates.at(0)); }
  std::optional<double> energy_j(const Request& request) override { return open().energy_j(request); }
  void load(const Workload& workload, const Candidate& candidate) override {
    open().load(find_family(families_, workload.family), workload, candidate);
  }
  Bytes apply(std::span<const std::byte> inputs) override { return open().apply(inputs); }

 private:
  OpenCard& open() {
    if (card_) return *card_;
    const DeviceInfo card = describe();
    if (purpose_ == Purpose::kTracing) tracer_.emplace();
    if (const cudaError_t status = cudaSetDevice(ordinal_); status != cudaSuccess) {
      throw NoDeviceError{card.name + " cannot be used: " + cudaGetErrorString(status) +
                          "; nvidia-smi shows who holds it"};
    }
    return card_.emplace(card, purpose_);
  }

  Families families_;
  int ordinal_;
  Purpose purpose_;
  std::optional<Tracer> tracer_;
  std::optional<OpenCard> card_;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(Families families, int ordinal, Purpose purpose) {
  return std::make_unique<GpuDevice>(std::move(families), ordinal, purpose);
}

}  // namespace gtune
