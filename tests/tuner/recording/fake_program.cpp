// `fake-program STEP...` plays a CUDA program and its driver against the fake CUPTI.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/profiler/capture/fake_cupti.hpp"
#include "tests/tuner/recording/fake_driver.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_NVTX
#endif

namespace {

using gtune::fake_cupti;
using gtune::fake_driver;
using Function = std::pair<CUpti_CallbackDomain, CUpti_CallbackId>;
using Parameters = std::array<std::uint64_t, 8>;

constexpr Function kLaunch{CUPTI_CB_DOMAIN_RUNTIME_API, 1};
constexpr Function kCopy{CUPTI_CB_DOMAIN_RUNTIME_API, 2};
constexpr Function kWait{CUPTI_CB_DOMAIN_RUNTIME_API, 3};
constexpr Function kChatter{CUPTI_CB_DOMAIN_RUNTIME_API, 4};
constexpr Function kAsyncCopy{CUPTI_CB_DOMAIN_RUNTIME_API, 5};
constexpr Function kReset{CUPTI_CB_DOMAIN_RUNTIME_API, 6};
constexpr Function kBeginCapture{CUPTI_CB_DOMAIN_RUNTIME_API, 7};
constexpr Function kDriverLaunch{CUPTI_CB_DOMAIN_DRIVER_API, 1};
constexpr Function kGraphLaunch{CUPTI_CB_DOMAIN_DRIVER_API, 2};
constexpr const char* kSymbol = "_Z4blurPf";
constexpr Parameters kKernelWithLocalBytes{24};

std::uint32_t correlation = 0;

std::uint64_t now() { return fake_cupti().clock == nullptr ? 0 : fake_cupti().clock(); }

// Named as in CUDA's runtime, so that it is no call site.
void cudaCallBack(  // NOLINT(readability-identifier-naming)
    Function function, const void* data) {
  if (!fake_cupti().callbacks.contains(function)) return;
  fake_cupti().subscriber(fake_cupti().subscriber_data, function.first, function.second, data);
}

void start_cuda() {
  fake_cupti().function_names = {{kLaunch, "__cudaLaunchKernel_v13000"},
                                 {kCopy, "cudaMemcpy_ptds_v7000"},
                                 {kWait, "cudaStreamSynchronize_v3020"},
                                 {kChatter, "cudaGetDevice_v3020"},
                                 {kAsyncCopy, "cudaMemcpyAsync_v3020"},
                                 {kReset, "cudaDeviceReset_v3020"},
                                 {kBeginCapture, "cudaStreamBeginCapture_v10000"},
                                 {kDriverLaunch, "cuLaunchKernel_ptsz"},
                                 {kGraphLaunch, "cuGraphLaunch"}};
  void* library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  cudaCallBack({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED}, nullptr);
}

void deliver(const auto& record, bool unfinished = false) {
  const std::scoped_lock lock{fake_cupti().mutex};
  fake_cupti().add(record).unfinished = unfinished;
}

CUpti_ActivityKernel9 kernel_record() {
  return {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          .registersPerThread = 40,
          .start = now(),
          .end = now(),
          .deviceId = 1,
          .streamId = 7,
          .gridX = 5,
          .gridY = 4,
          .gridZ = 3,
          .blockX = 64,
          .blockY = 2,
          .blockZ = 1,
          .staticSharedMemory = 100,
          .dynamicSharedMemory = 28,
          .correlationId = correlation,
          .name = kSymbol};
}

std::filesystem::path spool_folder() {
  const std::string request = std::getenv("GTUNE_SPOOL");
  return request.substr(request.find('/'));
}

/// Until the tracer has written once more after this call, which it does while a call is under way.
void await_spooling() {
  const auto spooled_bytes = [&] {
    std::uintmax_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator{spool_folder()}) bytes += file.file_size();
    return bytes;
  };
  for (int writes = 0; writes < 3; ++writes) {
    for (const std::uintmax_t before = spooled_bytes(); spooled_bytes() == before;) usleep(1000);
  }
}

}  // namespace

// These two are named as in CUDA's runtime and as nvcc names a kernel's host function, so they are no call
// sites. NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void cudaFakeCall(Function function, Parameters parameters, void (*inside)()) {
  int result = 0;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionName = fake_cupti().function_names.at(function),
                          .functionParams = &parameters,
                          .functionReturnValue = &result,
                          .symbolName = kSymbol,
                          .correlationId = correlation};
  cudaCallBack(function, &data);
  if (inside != nullptr) inside();
  data.callbackSite = CUPTI_API_EXIT;
  cudaCallBack(function, &data);
}

void blur(float* /*image*/) {
  ++correlation;
  cudaFakeCall(kLaunch, {}, [] { cudaFakeCall(kDriverLaunch, kKernelWithLocalBytes, nullptr); });
}

namespace {

void launch() {
  blur(nullptr);
  deliver(kernel_record());
}

void launch_by_driver() {
  ++correlation;
  cudaFakeCall(kDriverLaunch, kKernelWithLocalBytes, nullptr);
  deliver(kernel_record());
}

void copy(std::uint8_t direction) {
  ++correlation;
  cudaFakeCall(kCopy, {0x1000, 0x2000}, nullptr);
  deliver(CUpti_ActivityMemcpy6{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                .copyKind = direction,
                                .bytes = 64,
                                .start = now(),
                                .end = now(),
                                .deviceId = 1,
                                .correlationId = correlation});
}

/// Twelve passes over a buffer of 64 KiB, one byte of which the host edits after the tenth if asked to.
void make_round_trips(Function function, bool edits) {
  constexpr std::uint64_t kBytes = 64 << 10;
  constexpr std::uint64_t kOnGpu = 0x1000;
  constexpr std::uint64_t kStream = 7;
  std::vector<char> buffer(kBytes);
  const auto host = reinterpret_cast<std::uintptr_t>(buffer.data());
  if (function == kAsyncCopy) fake_driver().pinned_address = host;
  for (char pass = 1; pass <= 12; ++pass) {
    ++correlation;
    cudaFakeCall(function, {kOnGpu, host, kBytes, 0, kStream}, nullptr);
    if (function == kCopy) buffer.assign(kBytes, pass);
    ++correlation;
    cudaFakeCall(function, {host, kOnGpu, kBytes, 0, kStream}, nullptr);
    if (function == kAsyncCopy) {
      cudaFakeCall(kWait, {kStream + 1}, nullptr);
      buffer.assign(kBytes, pass);
      cudaFakeCall(kWait, {kStream}, nullptr);
    }
    if (edits && pass == 10) ++buffer[kBytes - 4321];
  }
}

/// 1 MiB without a pattern.
std::vector<char> noise(unsigned seed) {
  std::vector<char> bytes(1 << 20);
  std::ranges::generate(bytes,
                        [random = std::minstd_rand{seed}]() mutable { return static_cast<char>(random()); });
  return bytes;
}

/// Uploads one buffer four times, and twice more as zeros, which prove nothing. Then it asks for far more
/// than the buffer holds.
void repeat_uploads() {
  constexpr std::uint64_t kBytes = 1 << 20;
  std::vector<char> buffer = noise(1);
  const std::uint64_t host = fake_driver().pinned_address = reinterpret_cast<std::uintptr_t>(buffer.data());
  fake_driver().pinned_bytes = kBytes;
  for (int pass = 1; pass <= 7; ++pass) {
    if (pass == 5) std::ranges::fill(buffer, 0);
    ++correlation;
    cudaFakeCall(kCopy, {0x1000, host, pass < 7 ? kBytes : kBytes << 24U}, nullptr);
  }
}

/// Downloads two buffers, and then uploads a copy of the first and a buffer of other data.
void return_one_upload() {
  constexpr std::uint64_t kBytes = 1 << 20;
  const std::array<std::vector<char>, 4> buffers{noise(1), noise(2), noise(1), noise(3)};
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const auto host = reinterpret_cast<std::uintptr_t>(buffers[i].data());
    ++correlation;
    cudaFakeCall(kCopy, i < 2 ? Parameters{host, 0x1000, kBytes} : Parameters{0x1000, host, kBytes}, nullptr);
  }
}

[[gnu::noinline]] void deliver_fault_of_caller() {
  deliver(CUpti_ActivityUnifiedMemoryCounter3{
      .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
      .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
      .value = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) - 1,
      .start = now()});
}

void touch_managed_memory() {
  deliver_fault_of_caller();
  launch();
}

void launch_with_pointer(std::uint64_t argument) {
  void* arguments = &argument;
  ++correlation;
  cudaFakeCall(kDriverLaunch, {24, 0, 0, 0, 0, 0, reinterpret_cast<std::uintptr_t>(&arguments)}, nullptr);
  deliver(kernel_record());
}

void launch_on_pinned_memory() { launch_with_pointer(fake_driver().pinned_address = 0x7000'0000); }
void launch_on_buffer() { launch_with_pointer(fake_driver().device_address = 0x7f00'0000'0100); }

/// Two kernels of one name. Reading a second argument of the later one crashes.
void launch_namesakes(bool reuses_handle) {
  std::uint64_t buffer = fake_driver().device_address = 0x7f00'0000'0100;
  for (const std::size_t parameters : {2, 1}) {
    fake_driver().parameters = parameters;
    std::array<void*, 2> arguments{&buffer, parameters == 2 ? &buffer : nullptr};
    ++correlation;
    cudaFakeCall(
        kDriverLaunch,
        {reuses_handle ? 24 : 8 * parameters, 0, 0, 0, 0, 0, reinterpret_cast<std::uintptr_t>(&arguments)},
        nullptr);
    deliver(kernel_record());
    if (reuses_handle)
      cudaCallBack({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}, nullptr);
  }
}

void load_module() {
  const std::string cubin{std::istreambuf_iterator<char>{std::ifstream{std::getenv("FAKE_CUBIN")}.rdbuf()},
                          {}};
  CUpti_ModuleResourceData code{.cubinSize = cubin.size(), .pCubin = cubin.data()};
  const CUpti_ResourceData data{.resourceDescriptor = &code};
  cudaCallBack({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED}, &data);
}

/// The stream goes on a millisecond after the kernel has ended.
void deliver_kernel_before_unrecorded_work() {
  const CUpti_ActivityKernel9 parent = kernel_record();
  deliver(parent);
  usleep(2000);
  if (const auto value = std::exchange(fake_driver().fill_value, {})) {
    deliver(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                                  .value = *value,
                                  .bytes = 4,
                                  .start = parent.end + 1'000'000,
                                  .end = parent.end + 1'001'000,
                                  .deviceId = 1,
                                  .streamId = 7});
  }
}

void launch_with_children() {
  blur(nullptr);
  deliver_kernel_before_unrecorded_work();
}

/// As CUPTI does for serial kernels, this gives times only to the first.
void launch_graph_of_two() {
  ++correlation;
  cudaFakeCall(kGraphLaunch, {}, nullptr);
  deliver(CUpti_ActivityKernel9{
      .kind = CUPTI_ACTIVITY_KIND_KERNEL, .correlationId = correlation, .name = "second"});
  deliver_kernel_before_unrecorded_work();
}

/// Fails where the real graph does.
void capture_and_replay() {
  cudaFakeCall(kBeginCapture, {}, nullptr);
  launch();
  if (fake_driver().has_device_runtime &&
      fake_cupti().enabled.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
    std::exit(100);
}

bool has_context = true;

void tell_of_context(CUpti_CallbackId event) {
  has_context = event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
  const CUpti_ResourceData data{.context = reinterpret_cast<CUcontext>(&has_context)};
  cudaCallBack({CUPTI_CB_DOMAIN_RESOURCE, event}, &data);
}

void end_context() { tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING); }

/// Crashes where the real driver does.
void launch_on_own_stream() {
  if (has_context) return launch();
  if (fake_cupti().callbacks.contains(kLaunch)) raise(SIGSEGV);
  tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  launch_by_driver();
}

void first_of_two() { cudaFakeCall(kWait, {}, nullptr); }
void second_of_two() { cudaFakeCall(kWait, {}, nullptr); }

void mark_numbered_ranges() {
#ifdef HAS_NVTX
  for (int step = 100'000; step < 160'000; ++step) {
    nvtxRangePushA(("step " + std::to_string(step)).c_str());
    nvtxRangePop();
  }
#else
  std::exit(77);
#endif
}

void mark_ranges() {
#ifdef HAS_NVTX
  nvtxRangePushA("outer");
  const nvtxRangeId_t crossing = nvtxRangeStartW(L"crossing \u00b5");
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t attributes{
      .version = NVTX_VERSION, .size = sizeof attributes, .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "never closed");
  nvtxDomainRangePushEx(domain, &attributes);
  if (nvtxRangePushA("inner") != 1) std::exit(1);
  nvtxRangePop();
  nvtxRangePop();
  std::thread{[&] { nvtxRangeEnd(crossing); }}.join();
#else
  std::exit(77);
#endif
}

/// The parent waits, and both go on with the remaining steps.
void fork_and_wait() {
  if (fork() != 0) wait(nullptr);
}

/// Ends its parent, and runs until the spool is removed.
void outlive_parent() {
  await_spooling();
  kill(getppid(), SIGKILL);
  while (std::filesystem::exists(spool_folder())) usleep(1000);
}

void limit_files(rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

}  // namespace

/// Python calls this through ctypes.
extern "C" void play(const char* step) {
  const std::map<std::string, std::function<void()>> steps{
      {"start", start_cuda},
      {"launch", launch},
      {"driver-launch", launch_by_driver},
      {"launch-unrecorded", [] { blur(nullptr); }},
      {"launch-in-thread", [] { std::thread{launch}.join(); }},
      {"upload", [] { copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD); }},
      {"download", [] { copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH); }},
      {"repeated-uploads", repeat_uploads},
      {"returned-upload", return_one_upload},
      {"host-fault", touch_managed_memory},
      {"round-trips", [] { make_round_trips(kCopy, false); }},
      {"edited-round-trips", [] { make_round_trips(kCopy, true); }},
      {"async-round-trips", [] { make_round_trips(kAsyncCopy, false); }},
      {"edited-async-round-trips", [] { make_round_trips(kAsyncCopy, true); }},
      {"launch-on-pinned", launch_on_pinned_memory},
      {"device-runtime", [] { fake_driver().has_device_runtime = true; }},
      {"launch-with-children", launch_with_children},
      {"new-context", [] { tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED); }},
      {"load-module", load_module},
      {"launch-on-buffer", launch_on_buffer},
      {"namesakes", [] { launch_namesakes(false); }},
      {"namesakes-in-turn", [] { launch_namesakes(true); }},
      {"launch-graph", launch_graph_of_two},
      {"graph", capture_and_replay},
      {"reset", [] { cudaFakeCall(kReset, {}, end_context); }},
      {"reset-during-wait", [] { cudaFakeCall(kWait, {}, [] { std::thread{end_context}.join(); }); }},
      {"launch-on-own-stream", launch_on_own_stream},
      {"chatter", [] { cudaFakeCall(kChatter, {}, nullptr); }},
      {"two-sites",
       [] {
         for (int i = 0; i < 20'000; ++i) i % 2 == 0 ? first_of_two() : second_of_two();
       }},
      {"ranges", mark_ranges},
      {"numbered-ranges", mark_numbered_ranges},
      {"lose",
       [] {
         deliver(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL}, true);
         const std::scoped_lock lock{fake_cupti().mutex};
         fake_cupti().dropped = 5;
       }},
      {"killed-waiting",
       [] {
         cudaFakeCall(kWait, {}, [] {
           await_spooling();
           raise(SIGKILL);
         });
       }},
      {"outlive-parent", [] { cudaFakeCall(kWait, {}, outlive_parent); }},
      {"fork", fork_and_wait},
      {"pause", [] { usleep(500'000); }},
      {"cupti-held", [] { fake_cupti().subscribe_result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED; }},
      {"no-paging", [] { fake_cupti().paging_result = CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED; }},
      {"little-room", [] { limit_files(100); }}};
  steps.at(step)();
}

int main(int count, char** words) {
  for (int word = 1; word < count; ++word) play(words[word]);
}
