#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <stdexcept>

namespace gtune {

/// A kernel whose counts are known: each thread adds one to its own word `rounds` times, with a load and a
/// store each time. It is PTX, so that the tests need no nvcc.
class AddingKernel {
 public:
  static constexpr const char* kName = "add_ones(unsigned int*, int)";
  static constexpr unsigned kThreads = 64;
  static constexpr unsigned kMostBlocks = 8;

  AddingKernel() {
    constexpr std::size_t kBytes = sizeof(unsigned) * kThreads * kMostBlocks;
    check(cudaMalloc(&words_, kBytes));
    check(cudaMemset(words_, 0, kBytes));
    check(cudaDeviceSynchronize());
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    check(cudaLibraryGetKernel(&kernel_, library, "_Z8add_onesPji"));
  }

  void launch(unsigned blocks, int rounds, cudaStream_t stream = nullptr) {
    std::array<void*, 2> arguments{&words_, &rounds};
    check(cudaLaunchKernel(kernel_, blocks, kThreads, arguments.data(), 0, stream));
  }

  /// Launches a graph of three kernels twice. The second time, the one in the middle has half as many rounds.
  void launch_in_graph(unsigned blocks, int rounds) {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(kMostBlocks, rounds / 4, stream);
    launch(blocks, rounds, stream);
    launch(kMostBlocks, rounds / 2, stream);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&ready, graph));
    check(cudaGraphLaunch(ready, stream));

    std::array<cudaGraphNode_t, 3> nodes{};
    std::size_t count = nodes.size();
    check(cudaGraphGetNodes(graph, nodes.data(), &count));
    rounds /= 2;
    std::array<void*, 2> arguments{&words_, &rounds};
    const cudaKernelNodeParams changed{kernel_, blocks, kThreads, 0, arguments.data()};
    check(cudaGraphExecKernelNodeSetParams(ready, nodes[1], &changed));
    check(cudaGraphDestroy(graph));
    check(cudaGraphLaunch(ready, stream));
  }

  /// The sum of all launches' rounds.
  [[nodiscard]] unsigned first_word() const {
    unsigned word = 0;
    check(cudaMemcpy(&word, words_, sizeof word, cudaMemcpyDeviceToHost));
    return word;
  }

 private:
  static constexpr const char* kPtx = R"(
    .version 7.0
    .target sm_75
    .address_size 64
    .visible .entry _Z8add_onesPji(.param .u64 words, .param .u32 rounds) {
      .reg .pred more;
      .reg .u32 left, block, size, thread, value;
      .reg .u64 word;
      ld.param.u64 word, [words];
      ld.param.u32 left, [rounds];
      mov.u32 block, %ctaid.x;
      mov.u32 size, %ntid.x;
      mov.u32 thread, %tid.x;
      mad.lo.u32 thread, block, size, thread;
      mad.wide.u32 word, thread, 4, word;
    again:
      ld.volatile.global.u32 value, [word];
      add.u32 value, value, 1;
      st.volatile.global.u32 [word], value;
      sub.u32 left, left, 1;
      setp.ne.u32 more, left, 0;
      @more bra again;
      ret;
    })";

  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
  }

  void* words_ = nullptr;
  cudaKernel_t kernel_ = nullptr;
};

}  // namespace gtune
