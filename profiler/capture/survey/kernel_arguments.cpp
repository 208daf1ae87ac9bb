#include "profiler/capture/survey/kernel_arguments.hpp"

#include <cstring>
#include <utility>

#include "profiler/capture/ask_driver.hpp"

namespace gtune {
namespace {

/// Any aligned eight bytes may be a pointer.
bool any_alias(const std::vector<std::uint64_t>& words, Downloads& downloads) {
  std::set<CUdeviceptr> allocations;
  bool has_aliases = false;
  for (const CUdeviceptr word : words) {
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    unsigned type = 0;
    std::array keys{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                    CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
    std::array<void*, keys.size()> answers{&start, &bytes, &type};
    if (!ask_driver("cuPointerGetAttributes", unsigned{keys.size()}, keys.data(), answers.data(), word) ||
        type == 0)
      continue;
    has_aliases |= !allocations.insert(start).second;
    if (type == CU_MEMORYTYPE_HOST) downloads.watch(start, bytes);
  }
  return has_aliases;
}

}  // namespace

void KernelArguments::add(const char* symbol, const LaunchCall& launch, Downloads& downloads) {
  auto entry = by_symbol_.find(symbol);
  const bool is_first = entry == by_symbol_.end();
  if (is_first) entry = by_symbol_.emplace(symbol, Seen{}).first;
  Seen& seen = entry->second;
  // Kernels of different modules may share a name, and yet have other parameters.
  if (std::exchange(seen.function, launch.function) != launch.function) {
    const std::vector<std::size_t> sizes = parameter_bytes_of(launch.function);
    if (std::exchange(seen.sizes, sizes) != sizes) seen.fixed.clear();
  }
  if (launch.arguments == nullptr) seen = {};
  seen.fixed.resize(seen.sizes.size());
  std::vector<std::uint64_t> words;
  for (std::size_t i = 0; i < seen.sizes.size(); ++i) {
    const std::size_t bytes = seen.sizes[i];
    std::vector<std::uint64_t> own((bytes + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t));
    std::memcpy(own.data(), launch.arguments[i], bytes);
    if (is_first && own.size() == 1) seen.fixed[i] = own[0];
    if (own.empty() || seen.fixed[i] != own[0]) seen.fixed[i].reset();
    if (bytes >= sizeof(std::uint64_t)) words.insert(words.end(), own.begin(), own.end());
  }
  if (std::exchange(seen.latest_words, words) != words) seen.has_aliases |= any_alias(words, downloads);
}

void KernelArguments::forget_handles() {
  for (auto& [symbol, seen] : by_symbol_) seen.function = nullptr;
}

void KernelArguments::describe(const std::string& symbol, SurveyedKernel& kernel) const {
  const auto seen = by_symbol_.find(symbol);
  if (seen == by_symbol_.end()) return;
  kernel.fixed_arguments = seen->second.fixed;
  kernel.has_aliases = seen->second.has_aliases;
}

}  // namespace gtune
