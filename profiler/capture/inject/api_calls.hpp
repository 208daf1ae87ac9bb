#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "profiler/capture/cupti_client.hpp"
#include "profiler/capture/inject/call_stacks.hpp"
#include "profiler/capture/inject/driver.hpp"
#include "profiler/capture/inject/journal.hpp"
#include "profiler/capture/inject/launched_kernels.hpp"
#include "profiler/capture/inject/python_sites.hpp"
#include "profiler/capture/inject/round_trip_checks.hpp"
#include "profiler/capture/inject/upload_checks.hpp"
#include "profiler/capture/timeline.hpp"

namespace gtune {

/// Keeps the runtime's callbacks off from the end of a context until it has been made again.
///
/// To prepare a callback, the runtime has the driver look up the call's stream before it has remade the
/// context. For the per-thread stream that crashes, under any subscriber (CUDA 13.0, driver 580). The
/// driver's callbacks come later and are safe, so calls are recorded under the driver's names meanwhile.
/// Thread-safe.
class RuntimeCallbacks {
 public:
  explicit RuntimeCallbacks(const CuptiClient& client) : client_{client} {}

  /// Call for each function before the program runs.
  void enable(CUpti_CallbackId id) {
    if (client_.enable_callback(CUPTI_CB_DOMAIN_RUNTIME_API, id)) ids_.push_back(id);
  }

  void on_context_ending(CUcontext context) {
    {
      const std::scoped_lock lock{mutex_};
      ended_.insert(context);
      wanted_ = false;
    }
    switch_callbacks();
  }

  void on_context_created(CUcontext context) {
    {
      const std::scoped_lock lock{mutex_};
      if (ended_.erase(context) == 0 || !ended_.empty()) return;
      wanted_ = true;
    }
    switch_callbacks();
  }

 private:
  /// Another thread may request the opposite state meanwhile, so this repeats until the callbacks match the
  /// latest request.
  void switch_callbacks() {
    for (bool on = wanted_;; on = !on) {
      for (const CUpti_CallbackId id : ids_) client_.enable_callback(CUPTI_CB_DOMAIN_RUNTIME_API, id, on);
      if (on == wanted_) return;
    }
  }

  const CuptiClient& client_;
  std::vector<CUpti_CallbackId> ids_;
  std::atomic<bool> wanted_ = true;

  std::mutex mutex_;           ///< Guards what follows. CUPTI is never called under it.
  std::set<CUcontext> ended_;  ///< A primary context keeps its handle when it is made again.
};

/// Records a program's calls to CUDA's runtime and driver. It times them in CUPTI's callbacks, since CUPTI's
/// own records of them tell neither the caller, nor a copy's addresses, nor a call that never returns.
class ApiCalls {
 public:
  /// Asks for a callback from every function that is worth recording.
  ApiCalls(CuptiClient& client, Journal& journal);
  ~ApiCalls();

  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);
  void on_context_created(CUcontext context);
  void on_context_ending(CUcontext context);

  /// The source of an upload or the target of a download; else 0.
  [[nodiscard]] std::uint64_t host_address_of(const ActivityRecord& work);

  [[nodiscard]] LaunchedKernels& kernels() { return kernels_; }
  /// Null unless the program is Python.
  [[nodiscard]] PythonSites* python() { return python_ ? &*python_ : nullptr; }

  /// Whether kernels run one at a time. The record of a parent then spans its children too.
  [[nodiscard]] bool is_serial() const { return serial_; }

  [[nodiscard]] CompletionMarkers& markers() { return markers_; }

  /// The correlation of the last launch that must bring a record; 0 if none.
  [[nodiscard]] std::uint32_t last_launch() const { return last_launch_; }

 private:
  struct Function;
  struct CopyEnds {
    std::uint32_t correlation = 0;
    std::uint64_t target = 0;
    std::uint64_t source = 0;
  };

  void enter(Function& function, const CUpti_CallbackData& call);
  void leave(const Function& function, const CUpti_CallbackData& call);
  void abandon_if_cut_off(const CUpti_CallbackData& next);
  void note_copy(const CopyCall& copy);
  void note_kernel(const Function& function, const CUpti_CallbackData& call);
  void mark_unrecorded_work(const Function& function, const CUpti_CallbackData& call);
  void on_parent_in_graph();
  std::uint32_t trace_caller();

  CuptiClient& client_;
  Journal& journal_;
  std::vector<Function> functions_;
  StackSampler sampler_;
  std::optional<PythonSites> python_;
  LaunchedKernels kernels_{journal_};
  RuntimeCallbacks runtime_callbacks_;
  RoundTripChecks round_trips_;
  UploadChecks uploads_{journal_};
  CompletionMarkers markers_;
  const std::uint32_t overhead_label_;
  std::atomic<std::uint32_t> last_launch_ = 0;
  std::atomic<int> captures_ = 0;
  std::atomic<bool> serial_ = journal_.request().serial;
  std::atomic<std::int64_t> context_ended_ns_ = 0;  ///< When a context last began to end.
  std::atomic<bool> warned_of_host_memory_ = false;
  std::atomic<bool> launches_on_gpu_ = false;  ///< Some kernel or graph may launch work from the GPU.

  std::mutex notes_mutex_;        ///< Guards the member below.
  std::vector<CopyEnds> copies_;  ///< A ring, by correlation.
};

}  // namespace gtune
