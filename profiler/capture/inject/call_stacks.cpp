#include "profiler/capture/inject/call_stacks.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>

#include "profiler/capture/cupti_client.hpp"

namespace gtune {
namespace {

constexpr double kShareOfTime = 0.005;
/// This many first calls of each function are all sampled. The n-th call after them is sampled with a
/// probability of this number over n.
constexpr double kFirstCalls = 16;
constexpr std::uint64_t kBlockCalls = 64;

/// From 0 to 1, by SplitMix64's mixing.
double pseudo_random(std::uint64_t count) {
  std::uint64_t bits = count * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

/// Threads may lose each other's counts, which costs less than an atomic increment in every launch.
std::uint64_t count_roughly(std::atomic<std::uint64_t>& counter) {
  const std::uint64_t count = counter.load(std::memory_order_relaxed) + 1;
  counter.store(count, std::memory_order_relaxed);
  return count;
}

bool is_loaded_at(const dl_phdr_info& file, std::uintptr_t address) {
  return std::ranges::any_of(std::span{file.dlpi_phdr, file.dlpi_phnum}, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && address - file.dlpi_addr - segment.p_vaddr < segment.p_memsz;
  });
}

std::string path_of(const dl_phdr_info& file) {
  if (file.dlpi_name[0] == '/') return file.dlpi_name;
  std::error_code ignored;
  if (file.dlpi_name[0] != '\0') return std::filesystem::absolute(file.dlpi_name, ignored);
  static const auto* const kProgram =
      new std::string{std::filesystem::read_symlink("/proc/self/exe", ignored)};
  return *kProgram;
}

}  // namespace

Backtrace::Backtrace(std::size_t depth) : depth_{depth} {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* backtrace) {
        auto& self = *static_cast<Backtrace*>(backtrace);
        self.addresses_[self.count_++] = _Unwind_GetIP(frame);
        return self.count_ < self.depth_ ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      this);
}

CallStack locate_in_files(std::span<const std::uintptr_t> return_addresses) {
  CallStack stack;
  // The sampler has no addresses, and a fork while it held the loader's lock would leave the child locked.
  if (return_addresses.empty()) return stack;
  // A return address may already belong to the next line, or the next function.
  for (const std::uintptr_t address : return_addresses) stack.push_back({.address = address - 1});
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t /*bytes*/, void* calls) {
        for (CodeAddress& call : *static_cast<CallStack*>(calls)) {
          if (!call.file.empty() || !is_loaded_at(*file, call.address)) continue;
          call = {path_of(*file), call.address - file->dlpi_addr};
        }
        return 0;
      },
      &stack);
  return stack;
}

bool StackSampler::picks(std::atomic<std::uint64_t>& function_calls) {
  const std::uint64_t call = count_roughly(calls_);
  if (call % kBlockCalls == 0) end_block();
  const double early_share = kFirstCalls / static_cast<double>(count_roughly(function_calls));
  return pseudo_random(call) < std::max(early_share, affordable_share_.load());
}

/// Uses the shorter of the last two blocks of calls. Otherwise a pause would allow too many backtraces in the
/// burst after it.
void StackSampler::end_block() {
  const std::int64_t now_ns = CuptiClient::now_ns();
  const std::int64_t block_ns = now_ns - block_start_ns_.exchange(now_ns);
  const auto quicker_ns = static_cast<double>(std::min(block_ns, last_block_ns_.exchange(block_ns)));
  affordable_share_ = kShareOfTime * quicker_ns / kBlockCalls / static_cast<double>(cost_ns_ + 1);
}

void StackSampler::charge(std::int64_t cost_ns) {
  constexpr std::int64_t kInertia = 8;
  cost_ns_ += (cost_ns - cost_ns_) / kInertia;
}

}  // namespace gtune
