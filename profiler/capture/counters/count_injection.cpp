// libgtune-count.so, which the driver loads into a user's program. It hands the program's launches, direct or
// in graphs, to a LaunchCounter. It never throws into the program or prints.
#include <cupti.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/counters/graph_steps.hpp"
#include "profiler/capture/counters/launch_counter.hpp"
#include "profiler/capture/counters/profiler_api.hpp"
#include "profiler/capture/deadline.hpp"
#include "profiler/capture/launch_calls.hpp"

namespace gtune {
namespace {

/// The parameters of each begin with where the executable graph goes, and the graph.
constexpr std::array kInstantiations{CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
                                     CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
                                     CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
                                     CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz};
/// The parameters of these begin with the executable graph.
constexpr std::array kGraphUpdates{CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2};
constexpr std::array kNodeUpdates{CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2,
                                  CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemcpyNodeSetParams,
                                  CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemsetNodeSetParams};
constexpr std::array kOtherChanges{CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecHostNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecChildGraphNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventRecordNodeSetEvent,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventWaitNodeSetEvent,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresSignalNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresWaitNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecBatchMemOpNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams,
                                   CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled};

template <class Parameters>
const Parameters& parameters_of(const CUpti_CallbackData& data) {
  return *static_cast<const Parameters*>(data.functionParams);
}

class LaunchWatcher {
 public:
  explicit LaunchWatcher(std::string folder) : counter_{std::move(folder)} {}

  [[nodiscard]] const LaunchCounter& counter() const { return counter_; }

  void on_resource(CUpti_CallbackId event, const void* data) {
    if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) return counter_.on_module(cubin_in(data));
    if (is_measuring) return;
    CUcontext context = static_cast<const CUpti_ResourceData*>(data)->context;
    const std::scoped_lock lock{mutex_};
    event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED ? counter_.watch_loading(context)
                                                 : counter_.on_context_ending(context);
  }

  /// A sampler has threads, which must not outlive CUPTI.
  void on_process_ending() {
    if (const std::unique_lock lock{mutex_, std::try_to_lock}; lock && getpid() == process_)
      counter_.on_process_ending();
  }

  void on_entry(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    *data.correlationData = 0;
    if (is_measuring) return;
    // Counting waits for the GPU, which would spoil a graph that is being captured.
    if (captures_ > 0 || data.context == nullptr) return;
    // CUPTI drops the kernels of a graph that another thread launches during a count.
    std::unique_lock others_wait{mutex_};
    const bool is_measured = is_among(call, kLaunchCalls)
                                 ? begin_launch(call, data)
                                 : is_among(call, kGraphLaunches) && substitute_graph(data);
    if (!is_measured) return;
    held_ = std::move(others_wait);
    is_measuring = true;
    *data.correlationData = kMeasured;
  }

  void on_exit(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
    captures_ += captures_opened_by(call, result);
    if (*data.correlationData == kMeasured) {
      const std::unique_lock others_wait = std::move(held_);
      is_measuring = false;
      return steps_ ? run_in_steps(call, data) : counter_.end();
    }
    if (result != CUDA_SUCCESS || is_measuring) return;
    const std::scoped_lock lock{mutex_};
    if (is_among(call, kInstantiations)) {
      const auto& made = parameters_of<cuGraphInstantiateWithFlags_params>(data);
      copy_graph(*made.phGraphExec, made.hGraph);
    } else if (is_among(call, kGraphUpdates)) {
      const auto& update = parameters_of<cuGraphExecUpdate_v2_params>(data);
      copy_graph(update.hGraphExec, update.hGraph);
    } else if (is_among(call, kNodeUpdates) || is_among(call, kOtherChanges)) {
      follow_change(call, data);
    }
  }

 private:
  /// Marks, from a call's entry to its exit, the launch that is measured.
  static constexpr std::uint64_t kMeasured = 1;
  /// Set for as long, since CUPTI then makes driver calls of its own on this thread.
  static thread_local inline bool is_measuring = false;

  bool begin_launch(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    const std::optional<std::size_t> kernel =
        counter_.find(launch_in(call, data.functionParams).shape, data.symbolName);
    const auto task = kernel ? counter_.task_for_next_launch_of(*kernel) : std::nullopt;
    return task && counter_.begin(*task, {data.context, data.contextUid});
  }

  /// The kernels of a graph that may be launched from the GPU could launch graphs too, which fails outside
  /// one.
  void copy_graph(CUgraphExec executable, CUgraph graph) {
    graphs_.erase(executable);
    if (with_switched_nodes_.contains(executable)) return;
    cuuint64_t flags = 0;
    if (!ask_driver("cuGraphExecGetFlags", executable, &flags) ||
        (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
      return;
    GraphCopy copy{graph};
    if (std::ranges::any_of(copy.kernels(), [&](const auto& kernel) {
          return counter_.find(kernel.shape, kernel.symbol).has_value();
        }))
      graphs_.emplace(executable, std::move(copy));
  }

  /// A copy that cannot follow would compute something else, so it is given up.
  void follow_change(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    CUgraphExec executable = parameters_of<cuGraphExecDestroy_params>(data).hGraphExec;
    if (call == CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled) with_switched_nodes_.insert(executable);
    if (call == CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy) with_switched_nodes_.erase(executable);
    auto graph = graphs_.extract(executable);
    if (!graph || !is_among(call, kNodeUpdates)) return;
    const auto& change = parameters_of<cuGraphExecKernelNodeSetParams_v2_params>(data);
    const char* setter = call == kNodeUpdates[0]   ? "cuGraphKernelNodeSetParams_v2"
                         : call == kNodeUpdates[1] ? "cuGraphMemcpyNodeSetParams"
                                                   : "cuGraphMemsetNodeSetParams";
    if (ask_driver(setter, graph.mapped().counterpart_of(change.hNode), change.nodeParams))
      graphs_.insert(std::move(graph));
  }

  /// The driver reads the call's parameters again after the callback.
  bool substitute_graph(const CUpti_CallbackData& data) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
    CUgraphExec& launched =
        const_cast<cuGraphLaunch_params&>(parameters_of<cuGraphLaunch_params>(data)).hGraph;
    const auto graph = graphs_.find(launched);
    if (graph == graphs_.end()) return false;
    tasks_.clear();
    std::vector<CUgraphNode> nodes;
    bool is_still_wanted = false;
    for (const GraphCopy::Kernel& node : graph->second.kernels()) {
      const std::optional<std::size_t> kernel = counter_.find(node.shape, node.symbol);
      is_still_wanted |= kernel.has_value();
      if (const auto task = kernel ? counter_.task_for_next_launch_of(*kernel) : std::nullopt) {
        tasks_.push_back(*task);
        nodes.push_back(node.node);
      }
    }
    if (!is_still_wanted) graphs_.erase(graph);
    if (tasks_.empty()) return false;
    try {
      launched = steps_.emplace(graph->second, std::move(nodes)).substitute();
      return true;
    } catch (const std::runtime_error& error) {
      fail_tasks(error.what());
      return false;
    }
  }

  void run_in_steps(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    const GraphSteps steps = std::exchange(steps_, std::nullopt).value();
    CUstream stream = parameters_of<cuGraphLaunch_params>(data).hStream;
    if (stream == nullptr && call == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz)
      stream = CU_STREAM_PER_THREAD;
    // The steps wait for the stream, whose work may wait for a host that is held up here.
    const Deadline deadline{
        std::chrono::minutes{2 * (1 + tasks_.size())}, [this] {
          fail_tasks(
              "its graph did not end, so the second run was ended; a graph must wait for no later work");
        }};
    if (!steps.was_substituted(stream))
      return fail_tasks(
          "this driver does not let a graph be run in steps; launch the kernel once without the graph");
    try {
      steps.run(stream, [&](std::size_t task, const std::function<void()>& launch) {
        const bool is_measured = counter_.begin(tasks_.at(task), {data.context, data.contextUid});
        launch();
        if (is_measured) counter_.end();
      });
    } catch (const std::runtime_error& error) {
      // The graph ran only in part, and the program must not go on to write wrong results.
      fail_tasks(error.what());
      std::_Exit(EXIT_FAILURE);
    }
  }

  void fail_tasks(const std::string& reason) const {
    for (const LaunchCounter::Task& task : tasks_) counter_.fail(task.kernel, reason);
  }

  const pid_t process_ = getpid();
  std::atomic<int> captures_ = 0;

  std::mutex mutex_;  ///< Guards the members below.
  std::unique_lock<std::mutex> held_;
  LaunchCounter counter_;
  std::map<CUgraphExec, GraphCopy> graphs_;    ///< Those with wanted kernels.
  std::set<CUgraphExec> with_switched_nodes_;  ///< A disabled node stays so through an update.
  std::optional<GraphSteps> steps_;
  std::vector<LaunchCounter::Task> tasks_;  ///< Of `steps_`.
};

void CUPTIAPI on_callback(void* watcher, CUpti_CallbackDomain domain, CUpti_CallbackId call,
                          const void* data) {
  // The driver calls that are made meanwhile are CUPTI's or ours.
  static thread_local bool is_in_callback = false;
  if (is_in_callback && domain != CUPTI_CB_DOMAIN_RESOURCE) return;
  const bool was_in_callback = std::exchange(is_in_callback, true);
  auto& self = *static_cast<LaunchWatcher*>(watcher);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      self.on_resource(call, data);
    } else if (const auto& details = *static_cast<const CUpti_CallbackData*>(data);
               details.callbackSite == CUPTI_API_ENTER) {
      self.on_entry(call, details);
    } else {
      self.on_exit(call, details);
    }
  } catch (const std::exception&) {  // The kernel is then reported as uncounted.
  }
  is_in_callback = was_in_callback;
}

void attach_counter(const char* folder) {
  // Never destroyed, because other threads may launch while the process exits.
  static auto* watcher = new LaunchWatcher{folder};
  try {
    const ProfilerApi api;
    CUpti_SubscriberHandle subscriber = nullptr;
    GTUNE_PROFILER_CALL(api, cuptiSubscribe, &subscriber, &on_callback, watcher);
    const auto watch = [&](const auto& calls) {
      for (const auto call : calls) {
        GTUNE_PROFILER_CALL(api, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
      }
    };
    watch(kCaptureBeginnings);
    watch(kCaptureEnds);
    watch(kGraphLaunches);
    watch(kLaunchCalls);
    watch(kInstantiations);
    watch(kGraphUpdates);
    watch(kNodeUpdates);
    watch(kOtherChanges);
    for (const auto event : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                             CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
      GTUNE_PROFILER_CALL(api, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event);
    }
    std::atexit([] { watcher->on_process_ending(); });
  } catch (const CountersUnavailable& error) {
    watcher->counter().fail_all(error.what());
  }
}

}  // namespace
}  // namespace gtune

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::atomic_flag attached;
  const char* folder = std::getenv(gtune::kCountFolderVariable);
  try {
    if (folder != nullptr && !attached.test_and_set()) gtune::attach_counter(folder);
  } catch (const std::exception&) {  // The program runs on, uncounted.
  }
  return 1;
}
