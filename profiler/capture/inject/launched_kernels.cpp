#include "profiler/capture/inject/launched_kernels.hpp"

#include <array>
#include <cstring>

#include "profiler/capture/code/machine_code.hpp"

namespace gtune {
namespace {

std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

/// A loop repeats its operands, so after the first launches a sequence now and then is enough.
bool is_sampled(std::uint64_t launch) {
  constexpr std::uint64_t kFirst = 2048;
  constexpr std::uint64_t kPeriod = 4096;
  constexpr std::uint64_t kSequence = 256;
  return launch < kFirst || launch % kPeriod < kSequence;
}

}  // namespace

void LaunchedKernels::forget_handles() {
  const std::scoped_lock lock{mutex_};
  by_handle_.clear();
  ++module_changes_;
}

void LaunchedKernels::on_module(std::string_view cubin) {
  forget_handles();
  const MachineCode code{cubin};
  for (const CubinSymbol& function : code.functions()) {
    KernelCode outline = code.outline_of(function);
    const std::scoped_lock lock{mutex_};
    outlines_[hash_of(function.name)] = std::move(outline);
  }
  // Libraries have hundreds of megabytes of cubins, but no lines in them.
  if (has_line_table(cubin)) keep_cubin(journal_.request().folder, cubin);
}

const LaunchedKernels::Kernel& LaunchedKernels::on_launch(const char* symbol, void* kernel,
                                                          void** arguments) {
  // CUPTI's thread takes the lock for every record, and waiting for it would cost more than the launch.
  struct Recent {
    void* handle;
    std::uint64_t module_changes;
    const Kernel* kernel;
  };
  thread_local std::array<Recent, 509> recent{};
  Recent& entry = recent[reinterpret_cast<std::uintptr_t>(kernel) % recent.size()];
  const std::uint64_t module_changes = module_changes_;
  if (entry.handle != kernel || entry.module_changes != module_changes)
    entry = {kernel, module_changes, &look_up(symbol, kernel, arguments)};
  return *entry.kernel;
}

const LaunchedKernels::Kernel& LaunchedKernels::look_up(const char* symbol, void* kernel, void** arguments) {
  std::unique_lock lock{mutex_};
  if (const auto known = by_handle_.find(kernel); known != by_handle_.end()) return *known->second;
  lock.unlock();
  KernelTraits traits = traits_of_kernel(kernel, arguments);
  lock.lock();
  const auto outline = outlines_.find(hash_of(symbol));
  const bool is_independent = outline != outlines_.end() && has_independent_threads(outline->second);
  auto& namesakes = kernels_[symbol];
  const std::vector<std::size_t> parameter_bytes = traits.parameter_bytes;
  const Kernel& found =
      namesakes.try_emplace(parameter_bytes, Kernel{std::move(traits), is_independent}).first->second;
  by_handle_[kernel] = &found;
  return found;
}

KernelTraits LaunchedKernels::on_record(const std::string& symbol) {
  const std::scoped_lock lock{mutex_};
  if (has_run_.insert(symbol).second) {
    if (const auto outline = outlines_.find(hash_of(symbol)); outline != outlines_.end())
      journal_.add_code({symbol, outline->second});
  }
  const auto known = kernels_.find(symbol);
  return known == kernels_.end() ? KernelTraits{} : known->second.begin()->second.traits;
}

bool LaunchedKernels::is_on_gpu(std::uint64_t address) {
  constexpr std::uint64_t kPageBytes = 2 << 20;
  constexpr std::size_t kMostPages = 1 << 17;
  // Most other words are sizes or floats.
  if (address >> 32U == 0 || address >> 48U != 0) return false;
  {
    const std::scoped_lock lock{operands_mutex_};
    if (const auto known = gpu_pages_.find(address / kPageBytes); known != gpu_pages_.end())
      return known->second;
    if (gpu_pages_.size() == kMostPages) gpu_pages_.clear();
  }
  const bool is_gpus = memory_kind_at(address) == MemoryKind::kOther;
  const std::scoped_lock lock{operands_mutex_};
  return gpu_pages_[address / kPageBytes] = is_gpus;
}

std::uint32_t LaunchedKernels::operands_of(const Kernel& kernel, void** arguments) {
  constexpr std::size_t kMostOperands = 16;
  if (!kernel.has_independent_threads || arguments == nullptr || !is_sampled(independent_launches_++))
    return 0;
  Operands operands;
  for (std::uint32_t parameter = 0; const std::size_t bytes : kernel.traits.parameter_bytes) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; bytes % sizeof word == 0 && at < bytes; at += sizeof word) {
      std::memcpy(&word, static_cast<const char*>(arguments[parameter]) + at, sizeof word);
      if (is_on_gpu(word)) operands.push_back({parameter, word});
      if (operands.size() > kMostOperands) return 0;
    }
    ++parameter;
  }
  return journal_.operands(std::move(operands));
}

}  // namespace gtune
