// libgtune-survey.so, which the driver loads into a program that is being tuned. It times the kernels, and
// collects the program's results. It never throws into the program or prints.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/cupti_client.hpp"
#include "profiler/capture/decode.hpp"
#include "profiler/capture/demangle.hpp"
#include "profiler/capture/survey/gpu_turns.hpp"
#include "profiler/capture/survey/kernel_arguments.hpp"

namespace gtune {
namespace {

constexpr std::array kContextEnds{CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2,
                                  CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset,
                                  CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2};
constexpr std::array kUnloads{CUPTI_DRIVER_TRACE_CBID_cuModuleUnload,
                              CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload};
/// The first parameter of each is the address.
constexpr std::array kFrees{CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, CUPTI_DRIVER_TRACE_CBID_cuMemFreeHost,
                            CUPTI_DRIVER_TRACE_CBID_cuMemHostUnregister};

/// By name, because each release of CUDA has other versions of these calls.
bool is_wait(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  return name.starts_with("cuCtxSynchronize") || name.starts_with("cuStreamSynchronize") ||
         name.starts_with("cuEventSynchronize");
}

/// The surveyor's own calls to the driver must not be surveyed.
thread_local bool is_surveying = false;

class Surveyor final : public CuptiListener {
 public:
  explicit Surveyor(SurveyFolder folder)
      : folder_{std::move(folder)},
        request_{folder_.request()},
        turns_{request_,
               [this] {
                 folder_.write(Survey{.is_timed_out = true});
                 kill(getpid(), SIGKILL);
               }},
        downloads_{folder_, request_.most_saved_bytes} {
    folder_.write(Survey{.failure = "it ended without running its exit handlers"});
    // The driver loads this library inside cuInit, so only the end of that call is seen.
    turns_.enter_call(false);
    client_.connect();
    client_.enable_records(request_.is_serial ? CUPTI_ACTIVITY_KIND_KERNEL
                                              : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (CUpti_CallbackId call = 1; call < CUPTI_DRIVER_TRACE_CBID_SIZE; ++call)
      client_.enable_callback(CUPTI_CB_DOMAIN_DRIVER_API, call);
  }

  void finish() {
    if (getpid() != process_) return;
    is_surveying = true;
    // This call never ends, so that no other run has its turn while this context is destroyed.
    turns_.enter_call(false);
    ask_driver("cuCtxSynchronize");
    client_.flush_by_force();
    const std::int64_t dropped = client_.take_dropped_count();
    const std::scoped_lock lock{calls_mutex_, records_mutex_};
    downloads_.release_all();
    if (dropped > 0) survey_.failure = "CUPTI lost some of its kernels";
    survey_.downloads = downloads_.all();
    survey_.gpu_s = turns_.total_s();
    add_kernels();
    folder_.write(survey_);
  }

 private:
  struct ShapeTotal {
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
  };

  void add_kernels() {
    for (const auto& [symbol, shapes] : shapes_) {
      SurveyedKernel& kernel = survey_.kernels.emplace_back(SurveyedKernel{demangled(symbol)});
      for (const auto& [shape, total] : shapes) {
        kernel.launches.push_back({shape, total.count});
        kernel.time_us += in_us(total.total_ns);
      }
      std::ranges::sort(kernel.launches, std::greater{},
                        [&totals = shapes](const Launches& one) { return totals.at(one.shape).total_ns; });
      arguments_.describe(symbol, kernel);
    }
    std::ranges::sort(spans_, {}, &Window::start_ns);
    std::int64_t covered_ns = 0;
    for (const auto& [start_ns, end_ns] : spans_) {
      survey_.kernel_us += in_us(std::max<std::int64_t>(end_ns - std::max(start_ns, covered_ns), 0));
      covered_ns = std::max(covered_ns, end_ns);
    }
  }

  void on_record(const CUpti_Activity& record) override {
    const std::optional<ActivityRecord> kernel = decode(record, client_.library().get_callback_name);
    // A kernel also gets a record without times when its graph is made.
    if (!kernel || !kernel->launch || kernel->start_ns <= 0 || kernel->end_ns < kernel->start_ns) return;
    const std::scoped_lock lock{records_mutex_};
    ShapeTotal& total = shapes_[kernel->name][*kernel->launch];
    ++total.count;
    total.total_ns += kernel->end_ns - kernel->start_ns;
    spans_.push_back({kernel->start_ns, kernel->end_ns});
  }

  void on_unreadable_record() override { fail("CUPTI wrote a record that gtune cannot read"); }

  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId call, const void* data) override {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || std::exchange(is_surveying, true)) return;
    const auto& details = *static_cast<const CUpti_CallbackData*>(data);
    const bool is_entry = details.callbackSite == CUPTI_API_ENTER;
    try {
      is_entry ? on_entry(call, details) : on_exit(call, details);
    } catch (const std::exception& error) {
      fail(error.what());
    }
    if (!is_entry) turns_.leave_call();
    is_surveying = false;
  }

  static bool is_launch(CUpti_CallbackId call) {
    return is_among(call, kLaunchCalls) || is_among(call, kGraphLaunches);
  }

  void on_entry(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    turns_.enter_call(is_launch(call));
    if (is_among(call, kContextEnds)) {
      ask_driver("cuCtxSynchronize");
      client_.flush();
    }
    const std::scoped_lock lock{calls_mutex_};
    if (is_among(call, kContextEnds)) downloads_.release_all();
    if (is_among(call, kContextEnds) || is_among(call, kUnloads)) arguments_.forget_handles();
    if (is_among(call, kFrees) && captures_ == 0)
      downloads_.release(*static_cast<const CUdeviceptr*>(data.functionParams));
  }

  void on_exit(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
    const std::scoped_lock lock{calls_mutex_};
    captures_ += captures_opened_by(call, result);
    if (result != CUDA_SUCCESS) {
      survey_.failed_calls += is_launch(call) || is_wait(data) ? 1 : 0;
      return;
    }
    if (is_among(call, kLaunchCalls) && data.symbolName != nullptr)
      arguments_.add(data.symbolName, launch_in(call, data.functionParams), downloads_);
    if (call == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged) {
      const auto& managed = *static_cast<const cuMemAllocManaged_params*>(data.functionParams);
      downloads_.watch(*managed.dptr, managed.bytesize);
    }
    // Waiting for the GPU would spoil a graph that is being captured.
    if (captures_ > 0) return;
    if (is_launch(call) && std::has_single_bit(++launches_)) note_memory();
    has_new_kernels_ |= is_launch(call);
    survey_.has_graphs |= is_among(call, kGraphLaunches);
    if (is_wait(data) && std::exchange(has_new_kernels_, false)) downloads_.on_kernels_ended();
    downloads_.add_copy(call, data.functionParams);
  }

  void note_memory() {
    std::size_t free_bytes = 0;
    std::size_t bytes = 0;
    if (ask_driver("cuMemGetInfo_v2", &free_bytes, &bytes))
      survey_.memory_share =
          std::max(survey_.memory_share, 1 - static_cast<double>(free_bytes) / static_cast<double>(bytes));
  }

  void fail(const std::string& reason) {
    const std::scoped_lock lock{records_mutex_};
    survey_.failure = reason;
  }

  static constexpr std::size_t kBufferBytes = 1 << 20;

  const pid_t process_ = getpid();
  const SurveyFolder folder_;
  const SurveyRequest request_;
  GpuTurns turns_;
  CuptiClient client_{*this, kBufferBytes, 1};
  Survey survey_;

  std::mutex calls_mutex_;  ///< Guards the members below, up to the next mutex.
  Downloads downloads_;
  KernelArguments arguments_;
  int captures_ = 0;
  std::uint64_t launches_ = 0;
  bool has_new_kernels_ = false;

  std::mutex records_mutex_;
  std::map<std::string, std::map<LaunchShape, ShapeTotal>> shapes_;  ///< By symbol.
  std::vector<Window> spans_;
};

template <class Step>
void reporting_failure(const Step& step) noexcept try {
  try {
    step();
  } catch (const std::exception& error) {
    SurveyFolder{std::getenv(kSurveyFolderVariable)}.write(Survey{.failure = error.what()});
  }
} catch (const std::exception&) {  // gtune then finds no survey.
}

}  // namespace
}  // namespace gtune

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace gtune;
  static std::atomic_flag attached;
  // Never destroyed, because other threads may launch while the process exits.
  static Surveyor* surveyor = nullptr;
  const char* const folder = std::getenv(kSurveyFolderVariable);
  if (folder == nullptr || attached.test_and_set()) return 1;
  reporting_failure([&] {
    surveyor = new Surveyor{SurveyFolder{folder}};
    std::atexit([] { reporting_failure([] { surveyor->finish(); }); });
  });
  return 1;
}
