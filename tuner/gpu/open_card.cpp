#include "tuner/gpu/open_card.hpp"

#include "profiler/analysis/floor.hpp"
#include "profiler/capture/counters/profiler_api.hpp"
#include "tuner/gpu/card_limits.hpp"
#include "tuner/gpu/counting_backend.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/reference_run.hpp"
#include "tuner/measure/energy.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/measure/verification.hpp"
#include "tuner/process/card_lock.hpp"
#include "tuner/spec/spec_file.hpp"
#include "tuner/spec/spec_job.hpp"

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

}  // namespace

OpenCard::OpenCard(const DeviceInfo& card, Purpose purpose)
    : card_{card},
      purpose_{purpose},
      monitor_{card.uuid},
      backend_{std::make_shared<CubinBackend>(card_of(card))},
      clock_{*backend_, card} {}

Limits OpenCard::measure_limits(const Code& probes) {
  backend_->load(probes);
  Limits limits = measure_card_limits(*backend_, clock_, card_);
  if (const auto top_mhz = monitor_.top_clock_mhz()) limits[limit::kTopClock] = *top_mhz;
  return limits;
}

void OpenCard::prepare(const Families& families, const Setup& setup, std::span<const std::byte> input) {
  setup_ = setup;
  backend_->load(setup.probes);
  buffers_.reset();
  host_.release_unused();
  if (setup.spec) {
    checkers_.clear();
    prepare_spec(*setup.spec);
  } else {
    family_ = &find_family(families, setup.workload.family);
    const Answers answers = purpose_ == Purpose::kMeasuring ? Answers::kWith : Answers::kWithout;
    if (!datasets_.update(*family_, setup, input, answers)) return;
    checkers_.clear();
  }
  for (const Dataset& dataset : datasets_.all()) checkers_.emplace_back(dataset, *backend_, clock_.stream());
}

void OpenCard::prepare_spec(const SpecSetup& setup) {
  spec::SpecFamily& family = spec_.emplace(spec::parse_spec(setup.file, setup.text));
  family.use_card(card_);
  family_ = &family;
  constants_ = spec::constants_for(family.spec(), setup_.workload, setup_.seed);
  if (purpose_ != Purpose::kMeasuring) return datasets_.update(family, setup_, nullptr);
  // Both runs share a module, so that what the first leaves in a __device__ variable shows in the second.
  const std::shared_ptr<CubinBackend> backend = backend_with(setup.reference);
  const spec::RunReference run = [&](const Dataset& dataset, std::int64_t items, std::byte blank) {
    return run_reference(*backend, family.reference_job(setup_.workload), dataset, items, blank);
  };
  datasets_.update(family, setup_, run);
}

/// A user's configurations differ in their macros, but not in their kernels' names, so each has a backend of
/// its own, and its code is unloaded with it, unless counting has begun.
std::shared_ptr<CubinBackend> OpenCard::backend_with(const Code& code) {
  auto backend = setup_.spec ? std::make_shared<CubinBackend>(card_of(card_)) : backend_;
  backend->load(code, constants_);
  if (counter_reader_) counted_code_.insert(backend);
  return backend;
}

std::vector<Measurement> OpenCard::measure(const Request& request) {
  std::vector<Measurement> results(request.candidates.size());
  std::vector<Timer> timers;
  for (std::size_t i = 0; i < results.size(); ++i) {
    try {
      const std::shared_ptr<GpuCall> call = make_call(request.candidates[i]);
      double first_call_us = verify(*call, results[i]);
      if (setup_.spec && memory_ == CallerMemory::kDevice && results[i].status == Status::kOk)
        first_call_us = verify_again(*call, request.candidates[i].config, results[i]);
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
  Conditions conditions = monitor_.conditions();
  if (!timers.empty() && !may_share_card() && clock_.is_shared()) {
    const std::string others = conditions.throttling.value_or("");
    conditions.throttling = others + (others.empty() ? "" : ",") + std::string{kOtherProgram};
  }
  for (Measurement& result : results) result.conditions = conditions;
  return results;
}

Trace OpenCard::trace(Tracer& tracer, const Candidate& candidate) {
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
  const auto bytes = static_cast<std::int64_t>(
                         runtime::caller_bytes_per_item(family_->job(setup_.workload, candidate.config))) *
                     setup_.workload.batch;
  const auto is_whole = [&](const Trace& attempt) { return bytes_migrated_up(attempt) >= bytes / 10 * 9; };
  if (tracer.records_migrations() && !is_whole(trace)) trace = trace_typical_call(tracer, run);
  trace.transfers_hidden = !is_whole(trace);
  return trace;
}

std::optional<double> OpenCard::energy_j(const Request& request) {
  // Restoring the data would be billed to the call.
  if (checkers_.back().has_in_place()) return std::nullopt;
  const std::shared_ptr<GpuCall> call = make_call(request.candidates.at(0));
  fill_inputs(checkers_.back());
  run_and_wait(*call);
  const double call_us = wall_us([&] { run_and_wait(*call); });
  // Emptying L2 would be billed to the call.
  return energy_per_call_j(
      timer(call, call_us, request.sampling, Cache::kWarm), [this] { return monitor_.energy_j(); },
      request.sampling.budget_us);
}

CounterReport OpenCard::count(const Candidate& candidate) try {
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
  restore();
  if (setup_.cache == Cache::kCold) clock_.flush_l2();
  counting = true;
  run_and_wait(*call);
  return report;
} catch (const CountersUnavailable& error) {
  return {{}, error.what()};
}

void OpenCard::load(const Family& family, const Workload& workload, const Candidate& candidate) {
  family_ = &family;
  setup_.workload = workload;
  backend_->load(candidate.code);
  loaded_.emplace(*backend_, host_, family.job(workload, candidate.config), transfer_of(candidate.config));
  check(loaded_->allocate(), "allocating the pipeline");
}

Bytes OpenCard::apply(std::span<const std::byte> inputs) {
  const Workload& workload = setup_.workload;
  Bytes output;
  check(loaded_.value().run(buffers_over(family_->signature(workload), workload.batch, inputs, output),
                            workload.batch),
        "running");
  return output;
}

std::shared_ptr<GpuCall> OpenCard::make_call(const Candidate& candidate) {
  return make_call(candidate, family_->job(setup_.workload, candidate.config));
}

/// Only one kind of caller's memory is held at a time, which bounds the host's memory.
std::shared_ptr<GpuCall> OpenCard::make_call(const Candidate& candidate, const runtime::Job& job) {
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
  return std::make_shared<GpuCall>(backend_with(candidate.code), host_, job, transfer, *buffers_,
                                   setup_.workload.batch);
}

void OpenCard::run_and_wait(GpuCall& call) {
  if (memory_ != CallerMemory::kDevice) return call.run();
  check(call.enqueue(clock_.stream()), "launching");
  check(cudaStreamSynchronize(clock_.stream()), "running");
}

void OpenCard::fill_inputs(const CardChecker& checker) {
  if (filled_from_ != &checker) checker.fill_inputs(*buffers_, memory_);
  filled_from_ = &checker;
}

void OpenCard::restore() {
  if (checkers_.back().has_in_place()) checkers_.back().restore(*buffers_, memory_);
}

/// Returns how long the last call took.
double OpenCard::verify(GpuCall& call, Measurement& result) {
  clock_.warm_up();
  double call_us = 0;
  for (const CardChecker& checker : checkers_) {
    if (checker.dataset().kernel_only && memory_ != CallerMemory::kDevice) continue;
    fill_inputs(checker);
    checker.poison_shared_memory();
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

/// A user's kernel may keep state from call to call, and then be timed while it does nothing.
double OpenCard::verify_again(GpuCall& call, const Config& config, Measurement& result) {
  const double call_us = verify(call, result);
  if (result.status != Status::kOk) result.reason = "on its second call, " + result.reason;
  for (const auto& [name, offset] : spec_.value().scratch_guards(setup_.workload, config)) {
    if (!checkers_.back().guard_holds({call.scratch() + offset, spec::kScratchGuardBytes}))
      mark_wrong("it wrote outside '" + name + "'", result);
  }
  return call_us;
}

Timer OpenCard::timer(const std::shared_ptr<GpuCall>& call, double first_call_us, const Sampling& sampling,
                      Cache cache) {
  const CardChecker& checker = checkers_.back();
  if (memory_ == CallerMemory::kDevice) {
    const CardClock::Enqueue restoring = [this, &checker](cudaStream_t stream) {
      return checker.enqueue_restore(*buffers_, stream);
    };
    Timer timer = clock_.timer([call](cudaStream_t stream) { return call->enqueue(stream); }, first_call_us,
                               sampling, cache, checker.has_in_place() ? restoring : nullptr);
    // A graph keeps alive neither the scratch memory nor the code that it uses.
    timer.sample_us = [kept = std::pair{call, std::move(timer.sample_us)}] { return kept.second(); };
    return timer;
  }
  if (!checker.has_in_place()) {
    Timer warm = host_timer([call] { call->run(); }, first_call_us, sampling);
    if (cache == Cache::kWarm) return warm;
  }
  return {1, [this, call, cache] {
            restore();
            if (cache == Cache::kCold) clock_.flush_l2();
            return wall_us([&] { call->run(); });
          }};
}

/// A short call runs several times and the middle one is kept, so that no hiccup stands for it.
Trace OpenCard::trace_typical_call(Tracer& tracer, const std::function<void()>& run) {
  struct Call {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::vector<HostSpan> host_copies;
  };
  restore();
  const double first_call_us = wall_us(run);
  tracer.begin();
  std::vector<Call> calls(first_call_us < 5e3 ? 5 : first_call_us < 20e3 ? 3 : 1);
  // CUPTI sets its buffers up on the first launch.
  clock_.flush_l2();
  for (Call& call : calls) {
    restore();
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

}  // namespace gtune
