// libgtune-record.so, which the driver loads into a user's program. It records the wanted launches, and lets
// the program run on. It never throws into the program or prints.
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "profiler/capture/code/cubin_symbols.hpp"
#include "profiler/capture/cupti_library.hpp"
#include "profiler/capture/deadline.hpp"
#include "profiler/capture/demangle.hpp"
#include "profiler/capture/launches/snapshot.hpp"

namespace gtune {
namespace {

class LaunchRecorder {
 public:
  explicit LaunchRecorder(std::filesystem::path folder)
      : folder_{std::move(folder)}, request_{read_request(folder_)}, launches_(request_.launches.size()) {}

  void on_module(std::string_view cubin) {
    for (const CubinSymbol& symbol : symbols_of_cubin(cubin)) {
      if (!symbol.is_function ||
          std::ranges::count(request_.launches, demangled(symbol.name), &WantedLaunch::kernel) == 0)
        continue;
      const std::scoped_lock lock{cubins_mutex_};
      cubins_[symbol.name] = cubin;
    }
  }

  void on_entry(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    *data.correlationData = 0;
    // Another thread's kernels and graphs must not change the memory during a snapshot.
    std::unique_lock others_wait{mutex_};
    // Waiting for the GPU would spoil a graph that is being captured, and a captured launch does not run.
    if (!is_among(call, kLaunchCalls) || captures_ > 0 || data.symbolName == nullptr) return;
    const LaunchCall launch = launch_in(call, data.functionParams);
    const std::optional<LaunchFolder> folder = folder_for(launch.shape, data.symbolName);
    if (!folder) return;
    try {
      const Deadline deadline = deadline_for(*folder);
      open_.emplace(*folder, Snapshot{launch, data.symbolName, cubin_of(launch, data.symbolName), textures_,
                                      request_.most_bytes});
      held_ = std::move(others_wait);
      *data.correlationData = kRecorded;
    } catch (const std::exception& error) {
      folder->write({.failure = error.what()});
    }
  }

  void on_exit(CUpti_CallbackId call, const CUpti_CallbackData& data) {
    const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
    if (*data.correlationData == kRecorded) return finish(result);
    const std::scoped_lock lock{mutex_};
    captures_ += captures_opened_by(call, result);
    if (call != CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate || result != CUDA_SUCCESS) return;
    const auto& made = *static_cast<const cuTexObjectCreate_params*>(data.functionParams);
    textures_[*made.pTexObject] = {*made.pResDesc, *made.pTexDesc};
  }

  void on_texture_destroyed(CUtexObject texture) {
    const std::scoped_lock lock{mutex_};
    textures_.erase(texture);
  }

  void fail_all(const std::string& reason) const {
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      if (const LaunchFolder folder{folder_, i}; folder.claim()) folder.write({.failure = reason});
    }
  }

 private:
  /// Marks, from a call's entry to its exit, the launch that is recorded.
  static constexpr std::uint64_t kRecorded = 1;

  [[nodiscard]] Deadline deadline_for(const LaunchFolder& folder) const {
    return {std::chrono::seconds{request_.most_seconds}, [folder] {
              folder.write({.failure =
                                "the GPU did not become idle around its launch, so the second run was ended; "
                                "no kernel may wait for the host or for a later launch"});
            }};
  }

  /// Counts the launch. Set if it is wanted, and no other process has recorded it.
  std::optional<LaunchFolder> folder_for(const LaunchShape& shape, const char* symbol) {
    std::optional<LaunchFolder> found;
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      const WantedLaunch& wanted = request_.launches[i];
      if (launches_[i] > wanted.ordinal || wanted.grid != shape.grid || wanted.block != shape.block) continue;
      const auto [name, is_new] = names_.try_emplace(symbol);
      if (is_new) name->second = demangled(symbol);
      if (name->second == wanted.kernel && launches_[i]++ == wanted.ordinal) found.emplace(folder_, i);
    }
    return found && found->claim() ? found : std::nullopt;
  }

  std::string cubin_of(const LaunchCall& launch, const char* symbol) {
    function_of(launch);
    const std::scoped_lock lock{cubins_mutex_};
    const auto found = cubins_.find(symbol);
    if (found == cubins_.end()) throw std::runtime_error{"CUPTI did not show its machine code"};
    return found->second;
  }

  void finish(CUresult result) {
    const std::unique_lock others_wait = std::move(held_);
    auto [folder, snapshot] = std::exchange(open_, std::nullopt).value();
    try {
      if (result != CUDA_SUCCESS) throw std::runtime_error{"its launch fails in the program itself"};
      const Deadline deadline = deadline_for(folder);
      snapshot.finish(folder);
    } catch (const std::exception& error) {
      folder.write({.failure = error.what()});
    }
  }

  const std::filesystem::path folder_;
  const RecordRequest request_;

  /// A module may be loaded during a snapshot, so the cubins have a lock of their own.
  std::mutex cubins_mutex_;
  std::map<std::string, std::string> cubins_;  ///< The latest that has each wanted kernel, by its symbol.

  std::mutex mutex_;  ///< Guards the members below.
  std::unique_lock<std::mutex> held_;
  int captures_ = 0;
  std::vector<std::int64_t> launches_;  ///< How many have matched each wanted launch.
  std::map<std::string, std::string> names_;
  LiveTextures textures_;
  std::optional<std::pair<LaunchFolder, Snapshot>> open_;
};

void dispatch(LaunchRecorder& recorder, CUpti_CallbackDomain domain, CUpti_CallbackId call,
              const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) return recorder.on_module(cubin_in(data));
  const auto& details = *static_cast<const CUpti_CallbackData*>(data);
  if (call == CUPTI_DRIVER_TRACE_CBID_cuTexObjectDestroy) {
    if (details.callbackSite == CUPTI_API_ENTER)
      recorder.on_texture_destroyed(
          static_cast<const cuTexObjectDestroy_params*>(details.functionParams)->texObject);
    return;
  }
  details.callbackSite == CUPTI_API_ENTER ? recorder.on_entry(call, details)
                                          : recorder.on_exit(call, details);
}

void CUPTIAPI on_callback(void* recorder, CUpti_CallbackDomain domain, CUpti_CallbackId call,
                          const void* data) {
  // The driver may launch kernels of its own to copy an array.
  static thread_local bool is_in_callback = false;
  if (is_in_callback && domain != CUPTI_CB_DOMAIN_RESOURCE) return;
  const bool was_in_callback = std::exchange(is_in_callback, true);
  try {
    dispatch(*static_cast<LaunchRecorder*>(recorder), domain, call, data);
  } catch (const std::exception&) {  // The launch is then reported as missing.
  }
  is_in_callback = was_in_callback;
}

void attach_recorder(const char* folder) {
  // Never destroyed, because other threads may launch while the process exits.
  auto* recorder = new LaunchRecorder{folder};
  try {
    const CuptiLibrary cupti;
    CUpti_SubscriberHandle subscriber = nullptr;
    if (const CUptiResult result = cupti.subscribe(&subscriber, &on_callback, recorder);
        result != CUPTI_SUCCESS)
      throw std::runtime_error{"CUPTI refused a subscription: " + cupti.name_of(result)};
    const auto watch = [&](std::span<const CUpti_driver_api_trace_cbid> calls) {
      for (const auto call : calls) cupti.enable_callback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
    };
    watch(kCaptureBeginnings);
    watch(kCaptureEnds);
    watch(kGraphLaunches);
    watch(kLaunchCalls);
    watch(std::array{CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate, CUPTI_DRIVER_TRACE_CBID_cuTexObjectDestroy});
    cupti.enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  } catch (const std::runtime_error& error) {
    recorder->fail_all(error.what());
  }
}

}  // namespace
}  // namespace gtune

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::atomic_flag attached;
  const char* folder = std::getenv(gtune::kRecordFolderVariable);
  try {
    if (folder != nullptr && !attached.test_and_set()) gtune::attach_recorder(folder);
  } catch (const std::exception&) {  // The program runs on, unrecorded.
  }
  return 1;
}
