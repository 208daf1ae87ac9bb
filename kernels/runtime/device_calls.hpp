// A plan's asynchronous calls, and the scratch memory that they use.
#pragma once

#include <list>
#include <tuple>

#include "kernels/runtime/call_order.hpp"
#include "kernels/runtime/pipeline.hpp"

namespace gtune::runtime {

/// Direct calls share one workspace, and run in order. A plan cannot see when a graph is launched, so each
/// capture gets its own workspace. That workspace becomes free when the graph and its executables are
/// destroyed.
class DeviceCalls {
 public:
  DeviceCalls(CudaBackend& backend, Host& host, const Job& job, const Transfer& transfer)
      : backend_{backend}, host_{host}, job_{job}, transfer_{transfer} {}

  /// Call once, before anything else.
  cudaError_t allocate() {
    GTUNE_TRY(order_.allocate());
    return add_workspace();
  }

  cudaError_t enqueue(const Buffers& buffers, std::int64_t items, cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long capture = 0;
    cudaGraph_t graph = nullptr;
    GTUNE_TRY(cudaStreamGetCaptureInfo(stream, &status, &capture, &graph));
    if (status == cudaStreamCaptureStatusInvalidated) return cudaErrorStreamCaptureInvalidated;
    if (status == cudaStreamCaptureStatusNone) {
      if (direct_ == nullptr) GTUNE_TRY(take_workspace(direct_));
      return order_.enqueue(stream, [&] { return direct_->pipeline->enqueue(buffers, items, stream); });
    }
    Workspace* workspace = nullptr;
    GTUNE_TRY(workspace_for(capture, graph, workspace));
    return workspace->order.enqueue(stream,
                                    [&] { return workspace->pipeline->enqueue(buffers, items, stream); });
  }

  /// Waits on the host for the direct calls.
  cudaError_t finish() { return order_.finish(); }

  /// Whether work in flight may use memory that is freed with this object.
  [[nodiscard]] bool has_memory() const {
    return job_.scratch_bytes + job_.kept_bytes + job_.host_scratch_bytes > 0;
  }

 private:
  /// A graph may outlive the plan, so the two share this flag.
  using InUse = std::shared_ptr<std::atomic<bool>>;

  struct Workspace {
    std::unique_ptr<Pipeline> pipeline;
    InUse in_use = std::make_shared<std::atomic<bool>>(false);
    std::optional<unsigned long long> capture;
    CapturedOrder order;
  };

  cudaError_t add_workspace() {
    Workspace fresh;
    fresh.pipeline = std::make_unique<Pipeline>(backend_, host_, job_, transfer_);
    const RelaxedCapture may_allocate;
    GTUNE_TRY(fresh.order.allocate());
    GTUNE_TRY(fresh.pipeline->allocate());
    workspaces_.push_back(std::move(fresh));
    return cudaSuccess;
  }

  cudaError_t take_workspace(Workspace*& taken) {
    const auto is_free = [](const Workspace& workspace) { return !*workspace.in_use; };
    if (std::none_of(workspaces_.begin(), workspaces_.end(), is_free)) GTUNE_TRY(add_workspace());
    taken = &*std::find_if(workspaces_.begin(), workspaces_.end(), is_free);
    *taken->in_use = true;
    return cudaSuccess;
  }

  cudaError_t workspace_for(unsigned long long capture, cudaGraph_t graph, Workspace*& workspace) {
    for (Workspace& each : workspaces_) {
      workspace = &each;
      if (each.capture == capture) return cudaSuccess;
    }
    GTUNE_TRY(take_workspace(workspace));
    workspace->capture = capture;
    workspace->order.begin_capture();
    return free_with(graph, workspace->in_use);
  }

  /// CUDA calls the user object's destructor once no graph holds the object and all launches of those graphs
  /// have finished.
  static cudaError_t free_with(cudaGraph_t graph, const InUse& in_use) {
    const auto release = [](void* owned) { **std::unique_ptr<InUse>{static_cast<InUse*>(owned)} = false; };
    auto owned = std::make_unique<InUse>(in_use);
    cudaUserObject_t object = nullptr;
    GTUNE_TRY(cudaUserObjectCreate(&object, owned.get(), release, 1, cudaUserObjectNoDestructorSync));
    std::ignore = owned.release();
    return cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  }

  CudaBackend& backend_;
  Host& host_;
  const Job& job_;
  Transfer transfer_;
  std::list<Workspace> workspaces_;
  Workspace* direct_ = nullptr;
  CallOrder order_;
};

}  // namespace gtune::runtime
