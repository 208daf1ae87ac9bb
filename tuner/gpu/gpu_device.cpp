#include "tuner/gpu/gpu_device.hpp"

#include <list>

#include "db/records/errors.hpp"
#include "profiler/capture/clocks.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/gpu/card_checker.hpp"
#include "tuner/gpu/card_limits.hpp"
#include "tuner/gpu/cubin_backend.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/discovery.hpp"
#include "tuner/gpu/gpu_call.hpp"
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
    return measure_card_limits(backend_, clock_, card_);
  }

  void prepare(const Family& family, const Setup& setup, std::span<const std::byte> input) {
    family_ = &family;
    setup_ = setup;
    backend_.load(setup.probes);
    buffers_.reset();
    host_.release_unused();
    if (datasets_.update(family, setup, input,
                         purpose_ == Purpose::kTracing ? Answers::kWithout : Answers::kWith)) {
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
        if (results[i].status == Status::kOk) timers.push_back(timer(call, first_call_us, request.sampling));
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
    const auto run = [&] {
      if (memory_ != CallerMemory::kDevice) return call->run();
      check(call->enqueue(clock_.stream()), "launching");
      check(cudaStreamSynchronize(clock_.stream()), "running");
    };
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
  /// Only one kind of caller's memory is held at a time, which bounds the host's memory.
  std::shared_ptr<GpuCall> make_call(const Candidate& candidate) {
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
    return std::make_shared<GpuCall>(backend_, host_, family_->job(setup_.workload, candidate.config),
                                     transfer, *buffers_, setup_.workload.batch);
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

  Timer timer(const std::shared_ptr<GpuCall>& call, double first_call_us, const Sampling& sampling) {
    if (memory_ == CallerMemory::kDevice) {
      Timer timer = clock_.timer([call](cudaStream_t stream) { return call->enqueue(stream); }, first_call_us,
                                 sampling, setup_.cache);
      // A graph does not keep the scratch memory that it uses alive.
      timer.sample_us = [call, sample_us = std::move(timer.sample_us)] { return sample_us(); };
      return timer;
    }
    Timer warm = host_timer([call] { call->run(); }, first_call_us, sampling);
    if (setup_.cache == Cache::kWarm) return warm;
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
