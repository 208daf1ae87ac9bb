// A CUDA program for the recording's tests: `traced-program SCENE`. It is also built as a library to load
// late.
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_NVTX
#endif

namespace {

constexpr int kSteps = 20;
constexpr std::size_t kBytes = 1 << 20;

/// Keeps the GPU busy for `ns`, in steps of its timer.
__global__ void spin(long long ns) {
  __shared__ volatile int scratch[64];
  scratch[threadIdx.x % 64] = 0;
  long long start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (long long now = start; now - start < ns;) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

template <class Value>
__global__ void increment(Value* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

/// An array that is indexed at run time lies in local memory.
__global__ void look_up(char* values) {
  volatile int table[200];
  for (int i = 0; i < 200; ++i) table[i] = values[i];
  values[0] = static_cast<char>(table[values[1]]);
}

void must(int status) {
  if (status != 0) std::exit(100);
}

void launch_steps() {
  for (int step = 0; step < kSteps; ++step) spin<<<dim3(3, 2), 64, 128>>>(100'000);
  must(cudaDeviceSynchronize());
}

}  // namespace

namespace scenes {

__attribute__((noinline)) void send(void* device, const char* host) {
  must(cudaMemcpy(device, host, kBytes, cudaMemcpyHostToDevice));
}

/// Inlined, so that only debug information knows it.
__attribute__((always_inline)) inline void work(char* device) { increment<<<kBytes / 256, 256>>>(device); }

/// The result comes down 64 bytes after the place that the input went up from.
__attribute__((noinline)) void round_trips() {
  std::vector<char> host(kBytes + 64);
  char* device = nullptr;
  must(cudaMalloc(&device, kBytes));
  must(cudaMemset(device, 0, kBytes));
  for (int step = 0; step < kSteps; ++step) {
    send(device, host.data());
    work(device);
    must(cudaMemcpy(host.data() + 64, device, kBytes, cudaMemcpyDefault));
  }
  look_up<<<1, 1>>>(device);
  must(cudaFree(device));
}

void streams() {
  const auto on_own_stream = [] {
    cudaStream_t stream = nullptr;
    must(cudaStreamCreate(&stream));
    for (int step = 0; step < kSteps; ++step) spin<<<1, 64, 0, stream>>>(500'000);
    must(cudaStreamSynchronize(stream));
  };
  launch_steps();
  std::thread other{on_own_stream};
  on_own_stream();
  other.join();
}

void graph() {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 3; ++node) spin<<<1, 64, 0, stream>>>(10'000);
  cudaGraph_t nodes = nullptr;
  must(cudaStreamEndCapture(stream, &nodes));
  cudaGraphExec_t runnable = nullptr;
  must(cudaGraphInstantiate(&runnable, nodes));
  for (int step = 0; step < kSteps; ++step) must(cudaGraphLaunch(runnable, stream));
  must(cudaDeviceSynchronize());
}

void managed() {
  char* values = nullptr;
  must(cudaMallocManaged(&values, kBytes));
  for (std::size_t i = 0; i < kBytes; ++i) values[i] = 1;
  increment<<<kBytes / 256, 256>>>(values);
  must(cudaDeviceSynchronize());
  for (std::size_t i = 0; i < kBytes; ++i) must(values[i] - 2);
}

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  must(driver == nullptr);
  must(reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name))(arguments...));
}

void driver() {
  CUcontext context = nullptr;
  CUmodule code = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr device = 0;
  const std::vector<char> host(kBytes);
  call_driver("cuInit", 0U);
  call_driver("cuDevicePrimaryCtxRetain", &context, 0);
  call_driver("cuCtxSetCurrent", context);
  call_driver("cuModuleLoadData", &code,
              ".version 7.0\n.target sm_75\n.address_size 64\n.entry f() { ret; }");
  call_driver("cuModuleGetFunction", &kernel, code, "f");
  call_driver("cuMemAlloc_v2", &device, kBytes);
  call_driver("cuMemcpyHtoD_v2", device, host.data(), kBytes);
  for (int step = 0; step < kSteps; ++step) {
    call_driver("cuLaunchKernel", kernel, 1U, 1U, 1U, 32U, 1U, 1U, 0U, nullptr, nullptr, nullptr);
  }
  call_driver("cuCtxSynchronize");
}

void marked() {
#ifdef HAS_NVTX
  nvtxRangePushA("whole");
  launch_steps();
  nvtxRangePushA("second half");
  launch_steps();
  nvtxRangePop();
  nvtxRangePop();
#else
  std::exit(77);
#endif
}

/// One child only forks, before CUDA starts, and one is a new program, after it has.
void children() {
  if (fork() == 0) {
    launch_steps();
    std::exit(0);
  }
  launch_steps();
  if (fork() == 0) _exit(execl("/proc/self/exe", "traced-program", "steps", nullptr));
  while (wait(nullptr) > 0) continue;
}

void late_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  must(library == nullptr);
  reinterpret_cast<void (*)()>(dlsym(library, "play_round_trips"))();
  dlclose(library);
}

/// Dies in a wait, behind a kernel that runs for two more seconds.
void killed() {
  for (int round = 0; round < 5; ++round) launch_steps();
  spin<<<1, 64>>>(2'000'000'000);
  std::thread{[] {
    usleep(300'000);
    raise(SIGKILL);
  }}.detach();
  cudaDeviceSynchronize();
}

}  // namespace scenes

extern "C" void play_round_trips() { scenes::round_trips(); }

int main(int count, char** words) {
  const std::string scene = count > 1 ? words[1] : "";
  if (scene == "steps") launch_steps();
  if (scene == "round-trips") scenes::round_trips();
  if (scene == "streams") scenes::streams();
  if (scene == "graph") scenes::graph();
  if (scene == "managed") scenes::managed();
  if (scene == "driver") scenes::driver();
  if (scene == "marked") scenes::marked();
  if (scene == "children") scenes::children();
  if (scene == "library") scenes::late_library(words[2]);
  if (scene == "killed") scenes::killed();
  if (scene == "reset") {
    launch_steps();
    must(cudaDeviceReset());
    launch_steps();
  }
  if (scene == "crash") {
    launch_steps();
    usleep(200'000);
    std::abort();
  }
}
