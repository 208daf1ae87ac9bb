#include "tuner/gpu/open_gpu.hpp"

#include <fmt/format.h>

#include "profiler/analysis/roofline.hpp"
#include "tuner/gpu/counting_backend.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/sampled_code.hpp"
#include "tuner/measure/sampling.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {
namespace {

runtime::Allocation managed_memory(std::size_t bytes) {
  // Allocating more than the free memory can hang a GPU, so each buffer takes at most a third of it.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for free memory");
  void* memory = nullptr;
  check(bytes < free_bytes / 3 ? cudaMallocManaged(&memory, bytes) : cudaErrorMemoryAllocation,
        "allocating managed memory");
  return {static_cast<std::byte*>(memory), runtime::Releaser<cudaFree>{}};
}

CallerBuffers::Allocator allocator_for(CallerMemory memory) {
  constexpr std::array kAllocators{gpu_memory, allocate_pageable, pinned_memory, managed_memory};
  return kAllocators.at(static_cast<std::size_t>(memory));
}

std::int64_t bytes_migrated_up(const Trace& trace) {
  std::int64_t bytes = 0;
  for (const TraceEvent& event : trace.events)
    bytes += trace.activity_of(event) == Activity::kMigrationUp ? event.bytes : 0;
  return bytes;
}

}  // namespace

OpenGpu::OpenGpu(const DeviceInfo& gpu, Purpose purpose, Heartbeat heartbeat)
    : gpu_{gpu},
      purpose_{purpose},
      heartbeat_{std::move(heartbeat)},
      monitor_{gpu.uuid},
      backend_{std::make_shared<CubinBackend>(gpu_of(gpu))},
      clock_{*backend_, gpu},
      arrays_{*backend_, clock_.stream()} {}

Peaks OpenGpu::measure_peaks(const Code& probes) {
  backend_->load(probes);
  Peaks peaks = measure_gpu_peaks(*backend_, clock_, gpu_);
  if (const auto top_mhz = monitor_.top_clock_mhz()) peaks[peak::kTopClock] = *top_mhz;
  return peaks;
}

void OpenGpu::prepare(const Families& families, const Setup& setup, std::span<const std::byte> input) {
  verifier_.reset();
  answers_.reset();
  setup_ = setup;
  backend_->load(setup.probes);
  held_.clear();
  host_.release_unused();
  if (setup_.user) return prepare_user_kernel(*setup_.user);
  family_ = &find_family(families, setup.workload.family);
  signature_ = family_->signature(setup.workload);
  const Answers answers = purpose_ == Purpose::kMeasuring ? Answers::kWith : Answers::kWithout;
  if (!datasets_.update(*family_, setup, input, answers)) return;
  checkers_.clear();
  for (const Dataset& dataset : datasets_.all()) checkers_.emplace_back(dataset, arrays_);
}

void OpenGpu::prepare_user_kernel(const UserSetup& setup) {
  checkers_.clear();
  arrays_.release_unused();
  family_ = nullptr;
  signature_ = signature_of(setup.plan);
  constants_ = constants_for(setup.plan, setup_.seed);
  datasets_.update(setup.plan, setup_.seed);
  const GpuChecker& checker = checkers_.emplace_back(datasets_.all().front(), arrays_);
  if (purpose_ != Purpose::kMeasuring) return;
  if (setup.plan.oracle == Oracle::kInterpreter) {
    answers_.emplace(setup.plan);
    return;
  }
  verifier_.emplace(setup, setup_.seed, arrays_, checker.inputs(),
                    distinct_items(checker.dataset().signature, setup_.workload.batch), constants_,
                    heartbeat_);
}

std::vector<Measurement> OpenGpu::measure(const Request& request) {
  std::vector<Measurement> results(request.candidates.size());
  std::vector<Timer> timers;
  for (std::size_t i = 0; i < results.size(); ++i) {
    try {
      const Call call = make_call(request.candidates[i]);
      double first_call_us = verify(call, kPoison, results[i]);
      if (call.program && call.held->is_on_gpu() && results[i].status == Status::kOk)
        first_call_us = verify_again(call, request.candidates[i].launches.value(), results[i]);
      if (results[i].status == Status::kOk)
        timers.push_back(timer(call, first_call_us, request.sampling, setup_.cache));
    } catch (const CudaError& error) {
      if (!context_survives()) throw;
      results[i] = {.status = Status::kInvalid, .reason = error.what(), .cause = error.cause};
    }
  }

  time_survivors(timers, request.sampling, results);
  Conditions conditions = monitor_.conditions();
  if (!timers.empty() && !may_share_gpu() && clock_.is_shared()) {
    const std::string others = conditions.throttling.value_or("");
    conditions.throttling = others + (others.empty() ? "" : ",") + std::string{kOtherProgram};
  }
  for (Measurement& result : results) result.conditions = conditions;
  return results;
}

CheckResult OpenGpu::check_candidate(const CheckRequest& request) try {
  if (!answers_) return verifier().check(request);
  const Candidate& candidate = request.candidate;
  const GpuChecker& checker = checkers_.back();
  const LoadedProgram program{arrays_, candidate.code, candidate.launches, constants_};
  const TestData data =
      TestDataMaker{setup_.user.value().plan, arrays_, 1, checker.inputs(), setup_.seed}.first_item();
  Measurement result;
  // Either poison may be the right value of an integer that was never written.
  for (const std::byte blank : {kPoison, kLargePoison}) {
    checker.poison_shared_memory();
    const SingleRun run = program.run(data, signature_, blank);
    judge_by_answers(results_of(run), candidate.rounding, result);
    if (!run.overrun.empty()) mark_wrong("it wrote outside '" + run.overrun + "'", result);
    if (!run.changed_input.empty()) mark_wrong("it changed its input '" + run.changed_input + "'", result);
  }
  return {result.status == Status::kOk ? CheckOutcome::kPassed : CheckOutcome::kFailed, result.reason};
} catch (const CudaError& error) {
  if (!context_survives()) throw;
  return {CheckOutcome::kNotRun, error.what(), Status::kInvalid, error.cause};
}

Trace OpenGpu::trace(Tracer& tracer, const Candidate& candidate) {
  const Call call = make_call(candidate);
  if (call.has_child_kernels()) tracer.include_child_kernels();
  fill_inputs(*call.held, checkers_.back());
  checkers_.back().poison_outputs(call.held->buffers, call.held->memory);
  clock_.warm_up();

  Trace trace = trace_typical_call(tracer, call);
  trace.transfers_hidden = memory_mode(candidate.config) == MemoryMode::kMapped;
  if (call.held->memory != CallerMemory::kManaged) return trace;

  // The driver sometimes drops paging records without counting them, and the stalls then look like compute
  // time. The host has touched every page of the input and the output, so nearly all pages must have migrated
  // to the GPU.
  const auto bytes =
      static_cast<std::int64_t>(runtime::caller_bytes_per_item(job_for(candidate))) * setup_.workload.batch;
  const auto is_complete = [&](const Trace& attempt) { return bytes_migrated_up(attempt) >= bytes / 10 * 9; };
  if (tracer.records_migrations() && !is_complete(trace)) trace = trace_typical_call(tracer, call);
  trace.transfers_hidden = !is_complete(trace);
  return trace;
}

std::optional<double> OpenGpu::energy_j(const Request& request) {
  const Call call = make_call(request.candidates.at(0));
  // The energy for restoring the data would be counted as part of the call.
  if (needs_restoring(call)) return std::nullopt;
  fill_inputs(*call.held, checkers_.back());
  run_and_wait(call);
  const double call_us = wall_us([&] { run_and_wait(call); });
  // The energy for flushing L2 would be counted as part of the call.
  return energy_per_call_j(
      timer(call, call_us, request.sampling, Cache::kWarm), [this] { return monitor_.energy_j(); },
      request.sampling.budget_us);
}

CounterReport OpenGpu::count(const Candidate& candidate) try {
  std::optional<CallSampler> sampler;
  if (std::ranges::any_of(candidate.code, has_line_table, &Cubin::image)) {
    if (counter_reader_) counter_reader_->release();
    sampler.emplace();
  }
  CounterReport report;
  bool counting = false;
  const Call call = make_call(candidate, [&](runtime::Job& job) {
    job.enqueue = [&, enqueue = job.enqueue](runtime::Backend& backend, const auto&... work) {
      if (!counting) return enqueue(backend, work...);
      CountingBackend counter{backend, *counter_reader_, report.kernels};
      enqueue(counter, work...);
    };
  });
  fill_inputs(*call.held, checkers_.back());
  const auto start = Clock::now();
  run_and_wait(call);
  const std::chrono::duration<double, std::micro> call_time = Clock::now() - start;
  restore(call);
  std::vector<PcSamples> samples;
  if (sampler) {
    check(cudaDeviceSynchronize(), "restoring the inputs");
    samples = sampler->samples_of([&] { run_and_wait(call); }, call_time.count());
    restore(call);
  }
  if (!counter_reader_) counter_reader_.emplace();
  if (setup_.cache == Cache::kCold) clock_.flush_l2();
  counting = true;
  run_and_wait(call);
  if (!samples.empty()) add_sampled_code(candidate.code, samples, report.kernels);
  return report;
} catch (const CountersUnavailable& error) {
  return {{}, error.what()};
}

void OpenGpu::load(runtime::Job job, std::int64_t batch, const Candidate& candidate,
                   const Constants& constants) {
  load_afresh(loaded_.emplace(Loaded{candidate, constants, std::move(job), batch}));
}

void OpenGpu::load_afresh(Loaded& loaded) {
  loaded.pipeline.reset();
  loaded.backend = loaded.candidate.launches ? std::make_shared<CubinBackend>(gpu_of(gpu_)) : backend_;
  loaded.backend->load(loaded.candidate.code, loaded.constants);
  loaded.pipeline = std::make_unique<runtime::Pipeline>(*loaded.backend, host_, loaded.job,
                                                        transfer_of(loaded.candidate.config));
  check(loaded.pipeline->allocate(), "allocating the pipeline");
}

Bytes OpenGpu::apply(std::span<const std::byte> inputs) {
  Loaded& loaded = loaded_.value();
  Bytes output;
  check(loaded.pipeline->run(buffers_over(loaded.job, loaded.batch, inputs, output), loaded.batch),
        "running");
  // The next call must start with the same values in the module's variables as this call did.
  if (loaded.candidate.launches && !loaded.candidate.code.at(0).facts.state.empty()) load_afresh(loaded);
  return output;
}

runtime::Job OpenGpu::job_for(const Candidate& candidate) const {
  return candidate.launches ? job_of(*candidate.launches) : family_->job(setup_.workload, candidate.config);
}

/// Only the kinds of memory that candidates are using are held, which bounds the host's memory.
std::shared_ptr<OpenGpu::Held> OpenGpu::buffers_for(const Config& config) {
  const CallerMemory memory = caller_memory(memory_mode(config));
  const std::int64_t items =
      memory == CallerMemory::kDevice ? transfer_of(config).chunk : setup_.workload.batch;
  const auto fits = [&](const auto& held) {
    return held->memory == memory && held->buffers.items() == items;
  };
  std::erase_if(held_, [&](const auto& held) { return held.use_count() == 1 && !fits(held); });
  if (const auto found = std::ranges::find_if(held_, fits); found != held_.end()) return *found;
  if (memory != CallerMemory::kPageable) host_.release_unused();
  return held_.emplace_back(std::make_shared<Held>(Held{{signature_, items, allocator_for(memory)}, memory}));
}

OpenGpu::Call OpenGpu::make_call(const Candidate& candidate, const Wrap& wrap) {
  Call call{.held = buffers_for(candidate.config), .rounding = candidate.rounding};
  if (candidate.launches) {
    call.program =
        std::make_shared<const LoadedProgram>(arrays_, candidate.code, candidate.launches, constants_);
    // If a module is unloaded while CUPTI's profiler is attached, CUPTI crashes when it next reads counters.
    if (counter_reader_) counted_code_.insert(call.program->backend());
  } else {
    backend_->load(candidate.code);
  }
  if (call.has_child_kernels() && transfer_of(candidate.config).graph)
    throw CudaError{cudaErrorNotSupported, "putting a kernel with child kernels into a graph"};
  runtime::Job job = job_for(candidate);
  if (!job.refusal.empty()) throw CudaError{cudaErrorInvalidValue, job.refusal};
  if (wrap) wrap(job);
  call.gpu =
      std::make_shared<GpuCall>(call.program ? call.program->backend() : backend_, host_, job,
                                transfer_of(candidate.config), call.held->buffers, setup_.workload.batch);
  return call;
}

void OpenGpu::run_and_wait(const Call& call) {
  if (!call.held->is_on_gpu()) return call.gpu->run();
  check(call.gpu->enqueue(clock_.stream()), "launching");
  check(cudaStreamSynchronize(clock_.stream()), "running");
}

void OpenGpu::fill_inputs(Held& held, const GpuChecker& checker) {
  if (held.filled_from != &checker) checker.fill_inputs(held.buffers, held.memory);
  held.filled_from = &checker;
}

bool OpenGpu::needs_restoring(const Call& call) const {
  return checkers_.back().has_in_place() || (call.program && call.program->has_state());
}

void OpenGpu::restore(const Call& call) {
  if (!needs_restoring(call)) return;
  if (call.program) check(call.program->enqueue_reset(Reset::kAll, clock_.stream()), "resetting variables");
  checkers_.back().restore(call.held->buffers, call.held->memory);
}

void OpenGpu::judge_by_answers(const Results& results, Rounding rounding, Measurement& measurement) {
  for (std::size_t i = 0; i < results.outputs.size(); ++i) {
    const std::span<const std::byte> output = results.outputs[i];
    const Bytes downloaded = results.is_on_gpu ? arrays_.download(output) : Bytes{};
    answers_.value().judge(i, results.is_on_gpu ? downloaded : output, rounding, measurement);
  }
}

/// Returns how long the last call took.
double OpenGpu::verify(const Call& call, std::byte around_inputs, Measurement& result) {
  clock_.warm_up();
  Held& held = *call.held;
  double call_us = 0;
  for (const GpuChecker& checker : checkers_) {
    if (checker.dataset().kernel_only && !held.is_on_gpu()) continue;
    fill_inputs(held, checker);
    if (held.is_on_gpu()) checker.poison_around_inputs(held.buffers, around_inputs);
    checker.poison_shared_memory();
    checker.poison_outputs(held.buffers, held.memory);
    call_us = held.is_on_gpu()
                  ? clock_.once_us([&](cudaStream_t stream) { return call.gpu->enqueue(stream); })
                  : wall_us([&] { call.gpu->run(); });
    if (verifier_) verifier_->judge({held.buffers.outputs(), held.is_on_gpu()}, result);
    if (answers_) judge_by_answers({held.buffers.outputs(), held.is_on_gpu()}, call.rounding, result);
    checker.check_outputs(held.buffers, held.memory, result);
    checker.check_surroundings(held.buffers, held.memory, around_inputs, result);
  }
  if (result.status != Status::kOk) {
    // The call may have corrupted the input for the next candidate, and for those that are waiting to be
    // timed.
    held.filled_from = nullptr;
    fill_inputs(held, checkers_.back());
  }
  return call_us;
}

/// A user's kernel may keep state from call to call, and so give an old result, or none.
double OpenGpu::verify_again(const Call& call, const LaunchList& launches, Measurement& result) {
  if (verifier_) {
    verifier_->judge_without_kept_results(*call.program, result);
    verifier_->leave_stale_state(*call.program);
  }
  const double call_us = verify(call, kLargePoison, result);
  if (result.status != Status::kOk) {
    const std::vector<std::string> state = call.program->undeclared_state();
    result.cause = FailureCause::kOther;
    result.reason =
        fmt::format("on its second call, {}{}{}", result.reason,
                    state.empty() ? "" : ". From call to call it keeps ", fmt::join(state, " and "));
  }
  for (const auto& [name, offset] : launches.scratch_guards) {
    if (!arrays_.holds_only({call.gpu->scratch() + offset, kScratchGuardBytes}, kPoison))
      mark_wrong("it wrote outside '" + name + "'", result);
  }
  return call_us;
}

Timer OpenGpu::timer(const Call& call, double first_call_us, const Sampling& sampling, Cache cache) {
  if (call.held->is_on_gpu()) {
    const GpuClock::Enqueue enqueue = [call](cudaStream_t stream) {
      if (!call.program) return call.gpu->enqueue(stream);
      call.program->backend()->leave_out_copies(true);
      const cudaError_t status = call.gpu->enqueue(stream);
      call.program->backend()->leave_out_copies(false);
      return status;
    };
    GpuClock::Enqueue restoring;
    if (needs_restoring(call)) {
      restoring = [this, call](cudaStream_t stream) {
        if (call.program) GTUNE_TRY(call.program->enqueue_reset(Reset::kAll, stream));
        return checkers_.back().enqueue_restore(call.held->buffers, stream);
      };
    }
    if (call.has_child_kernels()) return clock_.direct_timer(enqueue, cache, restoring);
    Timer timer = clock_.timer(enqueue, first_call_us, sampling, cache, restoring);
    // A graph keeps alive neither the memory nor the code that it uses.
    timer.sample_us = [kept = std::pair{call, std::move(timer.sample_us)}] { return kept.second(); };
    return timer;
  }
  if (!needs_restoring(call)) {
    Timer warm = host_timer([call] { call.gpu->run(); }, first_call_us, sampling);
    if (cache == Cache::kWarm) return warm;
  }
  return {1, [this, call, cache] {
            restore(call);
            if (cache == Cache::kCold) clock_.flush_l2();
            return wall_us([&] { call.gpu->run(); });
          }};
}

/// A short call runs several times and the median run is kept, so that the trace is not an outlier.
Trace OpenGpu::trace_typical_call(Tracer& tracer, const Call& call) {
  struct Traced {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::vector<HostSpan> host_copies;
  };
  restore(call);
  const double first_call_us = wall_us([&] { run_and_wait(call); });
  tracer.begin();
  std::vector<Traced> runs(first_call_us < 5e3 ? 5 : first_call_us < 20e3 ? 3 : 1);
  // CUPTI sets its buffers up on the first launch.
  clock_.flush_l2();
  for (Traced& run : runs) {
    restore(call);
    if (setup_.cache == Cache::kCold) clock_.flush_l2();
    host_.note_copies_in(&run.host_copies);
    run.start_ns = Tracer::now_ns();
    run_and_wait(call);
    run.end_ns = Tracer::now_ns();
    host_.note_copies_in(nullptr);
  }
  std::ranges::sort(runs, {}, [](const Traced& run) { return run.end_ns - run.start_ns; });
  const Traced& typical = runs[runs.size() / 2];
  return tracer.end(typical.start_ns, typical.end_ns, typical.host_copies);
}

}  // namespace gtune
