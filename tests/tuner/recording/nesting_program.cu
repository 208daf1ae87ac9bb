// `nesting-program SCENE` has the GPU launch its own work, of which CUPTI makes no record. In each scene that
// is 20 times a millisecond.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

constexpr int kSteps = 20;

__device__ void pass_time(long long ns) {
  long long start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (long long now = start; now - start < ns;) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

__global__ void inner() { pass_time(1'000'000); }
__global__ void outer() { inner<<<32, 256>>>(); }
__global__ void childless() { pass_time(20'000); }
__global__ void scheduler(cudaGraphExec_t graph) { cudaGraphLaunch(graph, cudaStreamGraphFireAndForget); }
__global__ void tail_scheduler(cudaGraphExec_t graph) { cudaGraphLaunch(graph, cudaStreamGraphTailLaunch); }

namespace {

void must(int status) {
  if (status != 0) std::exit(100);
}

template <class Launches>
cudaGraphExec_t graph_of(cudaStream_t stream, unsigned long long flags, const Launches& launches) {
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launches();
  cudaGraph_t nodes = nullptr;
  must(cudaStreamEndCapture(stream, &nodes));
  cudaGraphExec_t graph = nullptr;
  must(cudaGraphInstantiate(&graph, nodes, flags));
  must(cudaGraphUpload(graph, stream));
  return graph;
}

}  // namespace

int main(int count, char** words) {
  const std::string scene = count > 1 ? words[1] : "";
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));
  cudaGraphExec_t graph = nullptr;
  if (scene == "device-graph" || scene == "tail-graph") {
    constexpr auto kOnGpu = cudaGraphInstantiateFlagDeviceLaunch;
    cudaGraphExec_t child = graph_of(stream, kOnGpu, [&] { inner<<<32, 256, 0, stream>>>(); });
    const auto parent = scene == "tail-graph" ? tail_scheduler : scheduler;
    graph = graph_of(stream, kOnGpu, [&] { parent<<<1, 1, 0, stream>>>(child); });
  }
  if (scene == "parent-in-graph") {
    graph = graph_of(stream, 0, [&] {
      outer<<<1, 1, 0, stream>>>();
      childless<<<1, 1, 0, stream>>>();
    });
  }
  if (scene == "parent-after-node") {
    graph = graph_of(stream, 0, [&] {
      childless<<<1, 1, 0, stream>>>();
      outer<<<1, 1, 0, stream>>>();
    });
  }
  if (scene == "parent-as-node") {
    cudaGraph_t nodes = nullptr;
    must(cudaGraphCreate(&nodes, 0));
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(outer), dim3{1}, dim3{1}};
    cudaGraphNode_t node = nullptr;
    must(cudaGraphAddKernelNode(&node, nodes, nullptr, 0, &launch));
    must(cudaGraphInstantiate(&graph, nodes));
  }
  for (int step = 0; step < kSteps; ++step) {
    if (graph != nullptr) {
      must(cudaGraphLaunch(graph, stream));
    } else {
      outer<<<1, 1, 0, stream>>>();
      childless<<<1, 1, 0, stream>>>();
    }
    if (scene == "slow-host") std::this_thread::sleep_for(std::chrono::milliseconds{3});
    if (scene != "queued") must(cudaStreamSynchronize(stream));
  }
  must(cudaDeviceSynchronize());
}
