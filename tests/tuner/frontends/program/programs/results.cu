// results WAY VALUE has a kernel write the value, and takes the result to the host in that way.
#include <cstdlib>
#include <string>
#include <vector>

constexpr int kCount = 256;
constexpr size_t kBytes = kCount * sizeof(int);

__device__ int variable[kCount];

__global__ void fill(int* out, const int* other, int value, int round) {
  out[threadIdx.x] = variable[threadIdx.x] = value + (other == nullptr ? round : 0);
}

int main(int /*argc*/, char** argv) {
  const std::string way = argv[1];
  int* out = nullptr;
  int* pinned = nullptr;
  std::vector<int> host(2 * kCount);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocHost(&pinned, kBytes);
  way == "managed" ? cudaMallocManaged(&out, kBytes) : cudaMalloc(&out, kBytes);
  if (way == "mapped") out = pinned;
  if (way == "graph") cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int round = 0; round < 3; ++round)
    fill<<<1, way == "failure" ? 2048 : kCount, 0, stream>>>(out, way == "alias" ? out + 1 : nullptr,
                                                             std::atoi(argv[2]), round);
  if (way == "failure") fill<<<1, kCount, 0, stream>>>(out, nullptr, 0, 0);
  if (way == "graph") {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, stream);
  }
  if (way == "async") cudaMemcpyAsync(pinned, out, kBytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  if (way == "default" || way == "graph" || way == "reset")
    cudaMemcpy(host.data(), out, kBytes, cudaMemcpyDefault);
  if (way == "rows") cudaMemcpy2D(host.data(), 128, out, 64, 64, 16, cudaMemcpyDeviceToHost);
  if (way == "symbol") cudaMemcpyFromSymbol(host.data(), variable, kBytes);
  if (way == "reset") cudaDeviceReset();
}
