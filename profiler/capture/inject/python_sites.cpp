#include "profiler/capture/inject/python_sites.hpp"

#include <utility>

#include "profiler/capture/inject/call_stacks.hpp"

namespace gtune {
namespace {

/// A program that keeps making new code would otherwise pay for a backtrace at every call.
constexpr std::size_t kMostPositions = 50'000;

}  // namespace

PythonSites::PythonSites(PythonFrames frames, Journal& journal)
    : frames_{frames},
      journal_{journal},
      overhead_label_{journal.label({Activity::kOverhead, "tracing"})},
      sample_label_{journal.label({Activity::kOverhead, std::string{kPythonSample}})} {
  if (const std::optional<PythonThread> thread = frames_.this_thread()) follow(*thread);
}

void PythonSites::follow(PythonThread thread) {
  if (script_.load(std::memory_order_relaxed) == thread) return;
  script_lane_ = journal_.lane_of_this_thread();
  script_ = thread;
}

std::uint32_t PythonSites::site_at(std::uint64_t position, const auto& read_call) {
  {
    const std::scoped_lock lock{mutex_};
    if (const auto known = sites_.find(position); known != sites_.end()) return known->second;
    if (sites_.size() >= kMostPositions) return 0;
  }
  const std::int64_t start_ns = journal_.now_ns();
  // The frames are read first, because the interpreter may begin to end during a backtrace.
  const PythonCall call = read_call();
  const std::uint32_t site = journal_.site(Backtrace{Backtrace::kFramework}.addresses(), call);
  journal_.add_since(start_ns, overhead_label_);
  const std::scoped_lock lock{mutex_};
  return sites_[position] = site;
}

std::uint32_t PythonSites::site_of_call(std::uint32_t function, const char* kernel) {
  if (const std::optional<PythonThread> own = frames_.this_thread()) {
    const std::uint32_t site =
        site_at(mixed(frames_.position_of_own(*own), function), [&] { return frames_.call_of_own(*own); });
    if (kernel != nullptr) follow(*own);
    if (*own == script_) script_site_.store(site, std::memory_order_relaxed);
    return site;
  }
  // A framework's own thread, as for a backward pass, works for the line at which the script waits. Its
  // operator shows in its last two kernels.
  thread_local const char* last_kernel = nullptr;
  const char* before = kernel == nullptr ? last_kernel : std::exchange(last_kernel, kernel);
  const PythonThread script = script_;
  std::uint64_t position = mixed(function, script_site_);
  position = mixed(position, reinterpret_cast<std::uintptr_t>(before));
  position = mixed(position, kernel != nullptr ? reinterpret_cast<std::uintptr_t>(kernel)
                                               : frames_.frame_of_other(script));
  return site_at(position, [&] { return frames_.call_of_other(script); });
}

void PythonSites::sample() {
  const std::int64_t now_ns = journal_.now_ns();
  if (script_ == PythonThread{} || !journal_.wants(now_ns)) return;
  const PythonCall call = frames_.call_of_other(script_);
  if (call.line == 0) return;
  journal_.add_from_own_thread({.start_ns = now_ns,
                                .end_ns = now_ns,
                                .label = sample_label_,
                                .lane = script_lane_,
                                .site = journal_.site({}, call)});
}

}  // namespace gtune
