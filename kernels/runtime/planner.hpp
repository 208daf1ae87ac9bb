// The part of an exported Plan that is the same for every family.
#pragma once

#include <mutex>
#include <new>
#include <system_error>

#include "kernels/runtime/device_calls.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "kernels/runtime/transfer_choice.hpp"

namespace gtune::runtime {

struct CompiledIn {
  const char* expression;
  const void* function;
};

/// What a plan chose.
struct Choice {
  int winner = -1;     ///< The row in the table of winners; -1 for the family's default.
  bool exact = false;  ///< The winner was tuned on this GPU, size, batch and settings.
};

class Planner {
 public:
  Planner() = default;
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  /// Waits for calls and graphs that are still in flight, because they use the plan's memory.
  ~Planner() {
    if (device_calls_ && device_calls_->has_memory() && check_device() == cudaSuccess)
      static_cast<void>(cudaDeviceSynchronize());
  }

  /// `options` are the winners that support the problem; `fallback` runs on any GPU.
  cudaError_t prepare(std::int64_t width, std::int64_t height, std::int64_t batch,
                      std::vector<Option> options, Job fallback, const std::vector<CompiledIn>& kernels,
                      const Cufft& cufft = {}) {
    cudaDeviceProp properties{};
    Gpu gpu;
    GTUNE_TRY(cudaGetDevice(&device_));
    GTUNE_TRY(cudaGetDeviceProperties(&properties, device_));
    GTUNE_TRY(describe_gpu(device_, gpu));
    platform_ = {properties.integrated != 0, properties.concurrentManagedAccess != 0,
                 static_cast<int>(std::thread::hardware_concurrency())};
    here_ = {properties.name, properties.major * 10 + properties.minor, width, height, batch};
    backend_.emplace(gpu);
    backend_->fft_plans().use(cufft);
    for (const CompiledIn& kernel : kernels) backend_->add(kernel.expression, kernel.function);
    for (Option& option : options) {
      if (can_run(option.job)) options_.push_back(std::move(option));
    }
    fallback_.job = std::move(fallback);
    const Option& option = nearest(Memory::kDevice, batch);
    return without_exceptions([&] {
      return device_calls_
          .emplace(*backend_, host_, option.job,
                   transfer_for(option, here_, platform_, Memory::kDevice, batch))
          .allocate();
    });
  }

  cudaError_t run(const Buffers& buffers, cudaStream_t stream) {
    GTUNE_TRY(check(buffers, here_.batch));
    return without_exceptions([&] {
      const std::lock_guard<std::mutex> lock{one_call_};
      return device_calls_->enqueue(buffers, here_.batch, stream);
    });
  }

  cudaError_t run_host(const Buffers& buffers, std::int64_t items) {
    if (items == 0) return cudaSuccess;
    GTUNE_TRY(check(buffers, items));
    Memory memory = Memory::kPageable;
    GTUNE_TRY(classify(buffers, memory));
    return without_exceptions([&] {
      const std::lock_guard<std::mutex> lock{one_call_};
      Pipeline* pipeline = nullptr;
      GTUNE_TRY(pipeline_for(memory, items, pipeline));
      GTUNE_TRY(device_calls_->finish());
      return pipeline->run(buffers, items);
    });
  }

  [[nodiscard]] Choice choice(Memory memory, std::int64_t items) const {
    const Option& option = nearest(memory, items);
    return {option.winner, option.winner >= 0 && option.memory == memory &&
                               distance_to(option, items) == distance(here_, here_, true)};
  }

 private:
  struct Prepared {
    Memory memory;
    std::int64_t items;
    const Option* option;
    Transfer transfer;
    std::shared_ptr<Pipeline> pipeline;
  };

  [[nodiscard]] bool can_run(const Job& job) {
    const Needs needs = needs_of(job, backend_->gpu(), Alignment::kEither);
    return job.refusal.empty() && (!needs.fft || backend_->fft_plans().usable()) &&
           needs.shared_bytes <= backend_->gpu().shared_bytes_per_block &&
           std::all_of(needs.kernels.begin(), needs.kernels.end(),
                       [&](const Kernel& kernel) { return backend_->has(kernel.expression); });
  }

  [[nodiscard]] Distance distance_to(const Option& option, std::int64_t items) const {
    Situation wanted = here_;
    wanted.batch = std::max<std::int64_t>(items, 1);
    return distance(option.tuned, wanted, option.same_settings);
  }

  /// A kind of memory that was never tuned uses the kernel that won with data in GPU memory.
  [[nodiscard]] const Option& nearest(Memory memory, std::int64_t items) const {
    const Option* best = nullptr;
    for (const Option& option : options_) {
      if (option.memory != memory) continue;
      if (best == nullptr || distance_to(option, items) < distance_to(*best, items)) best = &option;
    }
    if (best != nullptr) return *best;
    return memory == Memory::kDevice ? fallback_ : nearest(Memory::kDevice, items);
  }

  cudaError_t pipeline_for(Memory memory, std::int64_t items, Pipeline*& pipeline) {
    for (const Prepared& prepared : prepared_) {
      pipeline = prepared.pipeline.get();
      if (prepared.memory == memory && prepared.items == items) return cudaSuccess;
    }
    const Option& option = nearest(memory, items);
    const Transfer transfer = transfer_for(option, here_, platform_, memory, items);
    for (Prepared& prepared : prepared_) {
      pipeline = prepared.pipeline.get();
      if (prepared.memory != memory || prepared.option != &option) continue;
      if (prepared.transfer.chunk < transfer.chunk || prepared.transfer.streams < transfer.streams) continue;
      prepared.items = items;
      return cudaSuccess;
    }
    auto fresh = std::make_shared<Pipeline>(*backend_, host_, option.job, transfer);
    GTUNE_TRY(fresh->allocate());
    // A larger pipeline also serves smaller calls, so it replaces the old one and memory use does not
    // accumulate.
    const auto outgrown = [&](const Prepared& old) { return old.memory == memory && old.option == &option; };
    prepared_.erase(std::remove_if(prepared_.begin(), prepared_.end(), outgrown), prepared_.end());
    pipeline = fresh.get();
    prepared_.push_back({memory, items, &option, transfer, std::move(fresh)});
    return cudaSuccess;
  }

  template <class Work>
  static cudaError_t without_exceptions(const Work& work) try {
    return work();
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::system_error&) {
    return cudaErrorOperatingSystem;
  }

  [[nodiscard]] cudaError_t check_device() const {
    int current = 0;
    GTUNE_TRY(cudaGetDevice(&current));
    return current == device_ ? cudaSuccess : cudaErrorInvalidDevice;
  }

  /// Rejects calls that would give a wrong result: a different GPU, a missing buffer, or an output that
  /// overlaps an input.
  [[nodiscard]] cudaError_t check(const Buffers& buffers, std::int64_t items) const {
    GTUNE_TRY(check_device());
    if (items < 0) return cudaErrorInvalidValue;
    const Job& job = fallback_.job;
    for (std::size_t i = 0; i < job.input_bytes.size(); ++i) {
      for (std::size_t o = 0; o < job.output_bytes.size(); ++o) {
        const auto in = reinterpret_cast<std::uintptr_t>(buffers.inputs[i]);
        const auto out = reinterpret_cast<std::uintptr_t>(buffers.outputs[o]);
        const auto count = static_cast<std::size_t>(items);
        const bool overlap = in < out + count * job.output_bytes[o] && out < in + count * job.input_bytes[i];
        const bool is_in_place =
            std::any_of(job.in_place.begin(), job.in_place.end(),
                        [&](const InPlace& pair) { return pair.input == i && pair.output == o; });
        if (in == 0 || out == 0 || (is_in_place ? in != out : overlap)) return cudaErrorInvalidValue;
      }
    }
    return cudaSuccess;
  }

  /// If the buffers are of different kinds, all are treated as pageable, which works for any memory that the
  /// host can read.
  static cudaError_t classify(const Buffers& buffers, Memory& memory) {
    std::optional<Memory> common;
    const auto add = [&](const void* address) {
      if (address == nullptr) return cudaSuccess;
      cudaPointerAttributes attributes{};
      GTUNE_TRY(cudaPointerGetAttributes(&attributes, address));
      if (attributes.type == cudaMemoryTypeDevice) return cudaErrorInvalidValue;
      Memory kind = Memory::kPageable;
      if (attributes.type == cudaMemoryTypeHost) kind = Memory::kPinned;
      if (attributes.type == cudaMemoryTypeManaged) kind = Memory::kManaged;
      common = common.value_or(kind) == kind ? kind : Memory::kPageable;
      return cudaSuccess;
    };
    for (const void* input : buffers.inputs) GTUNE_TRY(add(input));
    for (const void* output : buffers.outputs) GTUNE_TRY(add(output));
    memory = common.value_or(Memory::kPageable);
    return cudaSuccess;
  }

  int device_ = 0;
  Platform platform_;
  Situation here_;
  std::optional<CudaBackend> backend_;
  Host host_;
  std::vector<Option> options_;
  Option fallback_;
  std::vector<Prepared> prepared_;
  std::optional<DeviceCalls> device_calls_;
  std::mutex one_call_;
};

}  // namespace gtune::runtime
