// Each step launches 200 tiny kernels. Fixed: it replays them as a graph.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 32 << 10;
  constexpr int kKernels = 200;
  constexpr int kSteps = 40;
  float* cells = on_gpu<float>(kCount);
  cudaStream_t stream = new_stream();
  const auto launch_all = [&] {
    for (int i = 0; i < kKernels; ++i) process(cells, cells, kCount, 1, stream);
  };
  cudaGraphExec_t replay = nullptr;
  if (fixed) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_all();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&replay, graph));
  }

  time_steps(kSteps, [&] { fixed ? check(cudaGraphLaunch(replay, stream)) : launch_all(); });
  require(read_from_gpu(cells + kCount - 1) == (kSteps + 1) * kKernels, "the last cell");
}
