// What the driver starts inside a program, through CUDA_INJECTION64_PATH.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "profiler/capture/decode.hpp"
#include "profiler/capture/inject/api_calls.hpp"
#include "profiler/capture/inject/driver.hpp"
#include "profiler/capture/launch_calls.hpp"
#include "profiler/capture/spool/spool.hpp"
#include "profiler/capture/timeline.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {
namespace {

constexpr std::size_t kSpoolBufferBytes = 1 << 20;
constexpr std::size_t kReadySpoolBuffers = 3;

/// A crash loses what came after the last flush. So flushes are frequent while that could be all there is.
constexpr std::chrono::nanoseconds kShortestPause = std::chrono::milliseconds{2};
constexpr std::chrono::nanoseconds kLongestPause = std::chrono::milliseconds{100};
constexpr std::chrono::nanoseconds kPauseForEachRecord = std::chrono::microseconds{10};
constexpr std::int64_t kPausesInAge = 100;

constexpr std::chrono::milliseconds kPythonSamplePause{2};

/// The process's tracer. It is never destroyed.
class Recorder final : CuptiListener {
 public:
  explicit Recorder(Journal& journal) : journal_{journal}, writer_{journal.request().folder, started_ns_} {
    try {
      connect();
    } catch (const TracingUnavailable& error) {
      give_up_cupti(error);
    }
    // The program's signals must go to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    harmlessly([&] { spooler_ = std::thread{[this] { harmlessly([this] { spool_until_exit(); }); }}; });
    if (calls_ && calls_->python() != nullptr)
      harmlessly([&] { sampler_ = std::thread{[this] { harmlessly([this] { sample_until_exit(); }); }}; });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    journal_.add_since(started_ns_, journal_.label({Activity::kOverhead, "tracing"}));
    connected_ns_ = journal_.now_ns();
  }

  void finish() {
    if (is_in_forked_child()) return;
    with_cupti([&] {
      client_->flush();
      client_->flush_by_force();
      if (calls_->last_launch() > last_work_ && journal_.wants_now()) {
        journal_.warn(
            "the last kernels left no record; another profiler in the program, such as PyTorch's, may "
            "have taken CUPTI: run without it");
      }
    });
    {
      const std::scoped_lock lock{exit_mutex_};
      exiting_ = true;
    }
    exit_signal_.notify_all();
    if (sampler_.joinable()) sampler_.join();
    if (spooler_.joinable()) spooler_.join();
  }

 private:
  void connect() {
    client_.emplace(static_cast<CuptiListener&>(*this), kSpoolBufferBytes, kReadySpoolBuffers);
    client_->connect();
    client_->library().set_thread_id_type(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    calls_.emplace(*client_, journal_);
    for (const CUpti_CallbackId id :
         {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
          CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
          CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
      client_->enable_callback(CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    client_->enable_work_records(journal_.request().serial);
    cupti_works_ = true;
  }

  void give_up_cupti(const TracingUnavailable& error) {
    cupti_works_ = false;
    journal_.warn(std::string{"tracing failed: "} + error.what());
  }

  void with_cupti(const auto& action) {
    try {
      if (cupti_works_) action();
    } catch (const TracingUnavailable& error) {
      give_up_cupti(error);
    }
  }

  [[nodiscard]] bool is_in_forked_child() const { return Journal::instance() != &journal_; }

  void spool_until_exit() {
    SpoolBatch batch{.process = {.pid = getpid(), .name = program_invocation_short_name}};
    for (bool first = true; !batch.process.finished; first = false) {
      batch.process.finished = !first && pause_unless_exiting();
      with_cupti([&] {
        if (!first && !batch.process.finished) client_->flush();
        journal_.lose(client_->take_dropped_count());
      });
      journal_.take(batch);
      batch.paging_refused = paging_refused_;
      batch.gpus = take_gpus();
      for (const DeviceInfo& gpu : batch.gpus) writer_.announce(gpu);
      if (first || has_news(batch)) writer_.append(batch);
    }
  }

  void sample_until_exit() {
    for (std::unique_lock lock{exit_mutex_};
         !exit_signal_.wait_for(lock, kPythonSamplePause, [&] { return exiting_; });) {
      lock.unlock();
      calls_->python()->sample();
      lock.lock();
    }
  }

  static bool has_news(const SpoolBatch& batch) {
    return batch.process.finished || batch.lost_records > 0 ||
           batch.events.size() + batch.under_way.size() + batch.labels.size() + batch.lanes.size() +
                   batch.callers.size() + batch.operands.size() + batch.code.size() + batch.gpus.size() +
                   batch.warnings.size() >
               0;
  }

  bool pause_unless_exiting() {
    const std::chrono::nanoseconds age{journal_.now_ns() - started_ns_};
    const auto pause = std::clamp(std::max(age / kPausesInAge, records_.load() * kPauseForEachRecord),
                                  kShortestPause, kLongestPause);
    std::unique_lock lock{exit_mutex_};
    return exit_signal_.wait_for(lock, pause, [&] { return exiting_; });
  }

  std::vector<DeviceInfo> take_gpus() {
    return gpus_are_due_.exchange(false) ? visible_gpus() : std::vector<DeviceInfo>{};
  }

  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) override {
    if (is_in_forked_child()) return;
    harmlessly([&] {
      if (domain != CUPTI_CB_DOMAIN_RESOURCE) {
        calls_->on_callback(domain, id, *static_cast<const CUpti_CallbackData*>(data));
      } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        calls_->on_context_created(static_cast<const CUpti_ResourceData*>(data)->context);
      } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        calls_->on_context_ending(static_cast<const CUpti_ResourceData*>(data)->context);
      } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        calls_->kernels().on_module(cubin_in(data));
      } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        calls_->kernels().forget_handles();
      } else if (!driver_started_.exchange(true)) {
        on_driver_started();
      }
    });
  }

  /// The tracer starts within cuInit, so that call has no callback, and the driver can only now be used.
  void on_driver_started() {
    journal_.add_since(connected_ns_, journal_.label({Activity::kApiCall, "cuInit"}));
    paging_refused_ = !client_->enable_paging_records(true);
    gpus_are_due_ = true;
  }

  void on_record(const CUpti_Activity& record) override {
    if (is_in_forked_child()) return;
    harmlessly([&] {
      std::optional<ActivityRecord> decoded = decode(record, client_->library().get_callback_name);
      // Another client of CUPTI may have asked for the records of calls.
      if (decoded && decoded->activity != Activity::kApiCall) add(std::move(*decoded));
    });
  }

  void add(ActivityRecord record) {
    if (const auto launch =
            record.fill_value ? calls_->markers().launch_marked_by(*record.fill_value) : std::nullopt) {
      record.activity = Activity::kOverhead;
      record.name = launch->is_untimed_graph ? kGraphMarker : kCompletionMarker;
      record.correlation = launch->correlation;
    }
    const bool is_work = record.gpu.has_value();
    const auto correlation = static_cast<std::uint32_t>(record.correlation);
    if (is_work) {
      ++records_;
      last_work_ = std::max(last_work_.load(), correlation);
    }
    const std::int64_t origin_ns = journal_.request().origin_ns;
    const std::int64_t now_ns = CuptiClient::now_ns();
    const std::chrono::nanoseconds wall_clock = std::chrono::system_clock::now().time_since_epoch();
    if (!settle_stamps(
            record, {.recording = {origin_ns, now_ns}, .wall_clock_lead_ns = wall_clock.count() - now_ns})) {
      // A flush can deliver its own unfinished record. Serial kernels in a graph get records with no times,
      // which the graph's marker makes up for.
      const bool is_placeholder = calls_->is_serial() && record.launch && record.start_ns <= 0;
      journal_.lose(is_work && !is_placeholder ? 1 : 0);
      return;
    }
    const std::optional<std::uint32_t> lane = is_work
                                                  ? journal_.gpu_lane(*record.gpu, record.stream)
                                                  : journal_.lane_of_thread(record.thread.value_or(getpid()));
    if (!lane) return;
    if (record.launch) complete_launch(record);
    const std::uint64_t host_address = calls_->host_address_of(record);
    // A site is made of return addresses, which lie just past their instructions.
    const std::uint32_t site =
        record.faulting_instruction ? journal_.site(std::array{*record.faulting_instruction + 1}) : 0;
    journal_.add_from_own_thread(
        {.start_ns = record.start_ns - origin_ns,
         .end_ns = record.end_ns - origin_ns,
         .bytes = record.bytes,
         .label = journal_.label({record.activity, std::move(record.name), record.launch}),
         .lane = *lane,
         .correlation = correlation,
         .site = site,
         .memory = host_address});
  }

  void complete_launch(ActivityRecord& kernel) {
    const KernelTraits traits = calls_->kernels().on_record(kernel.name);
    if (kernel.launch->local_bytes == 0) kernel.launch->local_bytes = traits.local_bytes;
    // Its grid says nothing about a time that its children's grids may fill.
    if (traits.may_have_children && calls_->is_serial()) kernel.launch.reset();
  }

  void on_unreadable_record() override { journal_.lose(1); }

  /// CUPTI withholds a buffer while one record in it is unfinished, so a crash or a kernel that hangs loses
  /// the whole buffer. But each buffer costs the program tens of microseconds. A buffer therefore holds an
  /// eighth of the records so far at most, and is large only while they come quickly.
  [[nodiscard]] std::size_t most_records() override {
    constexpr std::int64_t kFewest = 8;
    constexpr std::int64_t kWhenSlow = 300;
    constexpr std::int64_t kWhenQuick = 4000;
    constexpr std::int64_t kFillingNs = 25'000'000;
    const std::int64_t now_ns = journal_.now_ns();
    const std::int64_t last_took_ns = now_ns - buffer_lent_ns_.exchange(now_ns);
    const std::int64_t by_rate = std::clamp(
        buffer_records_ * kFillingNs / std::max<std::int64_t>(last_took_ns, 1), kWhenSlow, kWhenQuick);
    return static_cast<std::size_t>(buffer_records_ = std::clamp(records_ / 8, kFewest, by_rate));
  }

  Journal& journal_;
  const std::int64_t started_ns_ = journal_.now_ns();
  std::int64_t connected_ns_ = started_ns_;
  SpoolWriter writer_;
  std::optional<CuptiClient> client_;
  std::optional<ApiCalls> calls_;

  std::atomic<bool> cupti_works_ = false;
  std::atomic<bool> driver_started_ = false;
  std::atomic<bool> gpus_are_due_ = false;
  std::atomic<bool> paging_refused_ = false;
  std::atomic<std::int64_t> records_ = 0;
  std::atomic<std::int64_t> buffer_lent_ns_ = 0;  ///< These two are of the last buffer.
  std::atomic<std::int64_t> buffer_records_ = 0;
  std::atomic<std::uint32_t> last_work_ = 0;  ///< The highest correlation.

  std::thread spooler_;
  std::thread sampler_;
  std::mutex exit_mutex_;
  std::condition_variable exit_signal_;
  bool exiting_ = false;
};

void start_recorder() {
  static Recorder* recorder = nullptr;
  static std::atomic<bool> started = false;
  if (Journal::instance() == nullptr || started.exchange(true)) return;
  recorder = new Recorder{*Journal::instance()};
  std::atexit([] { harmlessly([] { recorder->finish(); }); });
}

}  // namespace
}  // namespace gtune

extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming): the driver's name.
  gtune::harmlessly(gtune::start_recorder);
  return 1;
}
