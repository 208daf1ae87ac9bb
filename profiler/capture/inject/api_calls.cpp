#include "profiler/capture/inject/api_calls.hpp"

#include <algorithm>
#include <utility>

#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "profiler/capture/decode.hpp"
#include "profiler/capture/inject/call_arguments.hpp"

namespace gtune {
namespace {

/// Well above the headers' highest, since the library may be newer.
constexpr CUpti_CallbackId kIdsInDomain = 1200;

/// Questions and settings that take no time, and that some programs make a dozen times for each launch. When
/// one of them starts CUDA or loads code, the driver calls that do so are recorded in its place.
bool is_chatter(std::string_view name) {
  if (contains_any(name, {"MemGetInfo", "GetDeviceProperties"})) return false;
  return contains_any(name, {"Get", "PeekAt", "CallConfiguration", "Current", "SetDevice", "IsCapturing",
                             "CaptureMode", "Occupancy", "SetAttribute", "TotalMem", "CanAccessPeer",
                             "TensorMap", "FatBinary", "cudaRegister", "ChannelDesc", "cuInit"});
}

bool succeeded(const CUpti_CallbackData& call) {
  return *static_cast<const int*>(call.functionReturnValue) == 0;
}

/// The outermost call that a thread is in.
struct CurrentCall {
  const void* function = nullptr;
  Journal::SpanId span = 0;
  std::uint32_t site = 0;
  bool wants_site = false;
  std::uint32_t operands = 0;
  bool may_have_children = false;  ///< Of the kernel that it launches.
  std::uint32_t correlation = 0;
  std::int64_t context_ended_ns = 0;  ///< As it stood when the call began.
};
thread_local CurrentCall current_call;

}  // namespace

struct ApiCalls::Function {
  void describe(const std::string& name, Journal& journal) {
    label = journal.label({Activity::kApiCall, name});
    signature = signature_of(name);
    waits = contains_any(name, {"Synchronize"});
    reports_completion = waits || contains_any(name, {"StreamQuery", "EventQuery"});
    endangers_buffers = contains_any(name, {"Free", "Unregister", "Unmap", "Reset", "CtxDestroy",
                                            "CtxRelease", "HostFunc", "AddCallback"});
    launches = contains_any(name, {"LaunchKernel", "LaunchCooperativeKernel"});
    has_sites = waits || contains_any(name, {"Launch", "Memcpy", "Memset", "Prefetch", "Alloc", "Malloc",
                                             "Free", "egister"});
    ends_context = contains_any(name, {"DeviceReset", "CtxReset", "CtxDestroy"});
    captures = contains_any(name, {"BeginCapture"}) ? 1 : contains_any(name, {"EndCapture"}) ? -1 : 0;
  }

  std::uint32_t label = 0;
  Signature signature;
  bool waits = false;
  bool reports_completion = false;
  bool endangers_buffers = false;  ///< It may free host memory, or have it written at any later moment.
  bool launches = false;
  bool has_sites = false;
  bool ends_context = false;
  int captures = 0;  ///< What it adds to the streams that are being captured into a graph.
  std::atomic<std::uint64_t> calls = 0;
};

ApiCalls::ApiCalls(CuptiClient& client, Journal& journal)
    : client_{client},
      journal_{journal},
      functions_(2 * kIdsInDomain),
      runtime_callbacks_{client},
      round_trips_{journal},
      overhead_label_{journal.label({Activity::kOverhead, "tracing"})},
      copies_(kRememberedCalls) {
  if (const std::optional<PythonFrames> frames = PythonFrames::find()) python_.emplace(*frames, journal);
  for (std::size_t index = 0; index < functions_.size(); ++index) {
    const auto domain = index < kIdsInDomain ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
    const CUpti_CallbackId id = index % kIdsInDomain;
    const std::optional<std::string> name = api_name(domain, id, client.library().get_callback_name);
    if (!name || !name->starts_with("cu") || is_chatter(*name)) continue;
    functions_[index].describe(*name, journal);
    // The call that ends a context must keep its callbacks, or it would never be seen to return.
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && !functions_[index].ends_context) {
      runtime_callbacks_.enable(id);
    } else {
      client.enable_callback(domain, id);
    }
  }
}

ApiCalls::~ApiCalls() = default;

void ApiCalls::on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (id >= kIdsInDomain) return;
  Function& function = functions_[domain == CUPTI_CB_DOMAIN_RUNTIME_API ? id : kIdsInDomain + id];
  // A driver call within a runtime call bears the same correlation, so it can simply be passed over.
  if (call.callbackSite == CUPTI_API_ENTER) {
    abandon_if_cut_off(call);
    if (current_call.function == nullptr) enter(function, call);
    if (function.signature.kernel_word && call.symbolName != nullptr) note_kernel(function, call);
    return;
  }
  if (function.signature.launches() && succeeded(call)) mark_unrecorded_work(function, call);
  if (function.signature.allows_device_launch(call)) launches_on_gpu_ = true;
  if (void* kernel = succeeded(call) ? function.signature.added_kernel(call) : nullptr;
      kernel != nullptr && traits_of_kernel(kernel, nullptr).may_have_children) {
    on_parent_in_graph();
  }
  if (current_call.function == &function) leave(function, call);
}

void ApiCalls::on_context_created(CUcontext context) {
  runtime_callbacks_.on_context_created(context);
  if (std::uint32_t stream = 0;
      client_.library().get_stream_id(context, nullptr, 0, &stream) == CUPTI_SUCCESS)
    journal_.note_default_stream(stream);
}

void ApiCalls::on_context_ending(CUcontext context) {
  context_ended_ns_ = journal_.now_ns();
  round_trips_.forget_unfinished();
  kernels_.forget_handles();
  runtime_callbacks_.on_context_ending(context);
}

/// A runtime call that is under way while another thread ends a context may return with its callback off.
void ApiCalls::abandon_if_cut_off(const CUpti_CallbackData& next) {
  const auto* function = static_cast<const Function*>(current_call.function);
  if (function == nullptr || function->ends_context || current_call.context_ended_ns == context_ended_ns_ ||
      current_call.correlation == next.correlationId) {
    return;
  }
  journal_.close(std::exchange(current_call, {}).span, context_ended_ns_);
}

/// A backtrace lies outside the call's times, where the GPU is most likely busy: before a wait, else after.
void ApiCalls::enter(Function& function, const CUpti_CallbackData& call) {
  CurrentCall entered{
      .function = &function, .correlation = call.correlationId, .context_ended_ns = context_ended_ns_};
  if (function.has_sites && python_) {
    if (journal_.wants_now())
      entered.site = python_->site_of_call(function.label, function.launches ? call.symbolName : nullptr);
  } else if (function.has_sites) {
    entered.wants_site = journal_.wants_now() && sampler_.picks(function.calls);
    if (entered.wants_site && function.waits) entered.site = trace_caller();
  }
  if (const std::optional<CopyCall> copy = function.signature.copy(call)) {
    note_copy(*copy);
    round_trips_.before_copy(*copy);
    if (captures_ == 0) uploads_.before_copy(*copy);
  }
  if (function.endangers_buffers) round_trips_.forget_unfinished();
  if (function.ends_context) harmlessly([&] { client_.flush(); });
  entered.span = journal_.open({.label = function.label, .correlation = call.correlationId});
  current_call = entered;
}

void ApiCalls::leave(const Function& function, const CUpti_CallbackData& call) {
  const std::int64_t end_ns = journal_.now_ns();
  const CurrentCall left = std::exchange(current_call, {});
  journal_.close(left.span, end_ns, left.wants_site && !function.waits ? trace_caller() : left.site,
                 left.operands);
  if (function.captures != 0 && succeeded(call)) captures_ += function.captures;
  if (function.reports_completion && succeeded(call))
    round_trips_.after_wait(function.signature.stream(call));
  if (captures_ != 0) return;
  if (function.launches && succeeded(call)) last_launch_.store(call.correlationId, std::memory_order_relaxed);
  if (const std::optional<CopyCall> copy = function.signature.copy(call); copy && succeeded(call)) {
    round_trips_.after_copy(*copy);
    uploads_.after_copy(*copy);
  }
}

std::uint32_t ApiCalls::trace_caller() {
  const std::int64_t start_ns = journal_.now_ns();
  const std::uint32_t site = journal_.site(Backtrace{}.addresses());
  journal_.add_since(start_ns, overhead_label_);
  sampler_.charge(journal_.now_ns() - start_ns);
  return site;
}

void ApiCalls::note_copy(const CopyCall& copy) {
  const std::scoped_lock lock{notes_mutex_};
  copies_[copy.correlation % kRememberedCalls] = {copy.correlation, copy.target.address, copy.source.address};
}

void ApiCalls::note_kernel(const Function& function, const CUpti_CallbackData& call) {
  void** arguments = function.signature.kernel_arguments(call);
  const LaunchedKernels::Kernel& kernel =
      kernels_.on_launch(call.symbolName, function.signature.kernel(call), arguments);
  current_call.may_have_children = kernel.traits.may_have_children;
  if (captures_ == 0) current_call.operands = kernels_.operands_of(kernel, arguments);
  // XLA's autotuner passes flags in host memory to kernels of its own.
  if (kernel.traits.points_to_host && !contains_any(call.symbolName, {"stream_executor"}) &&
      !warned_of_host_memory_.exchange(true)) {
    journal_.warn("kernels such as " + short_name(kernel_name(call.symbolName)) +
                  " are given pinned host memory. What they move over the host interconnect has no record, "
                  "so it counts as compute, and it may be what makes them slow.");
  }
  if (!kernel.traits.may_have_children) return;
  launches_on_gpu_ = true;
  if (captures_ != 0) on_parent_in_graph();
}

/// With the code that CUPTI adds to let kernels overlap, a graph whose node launches kernels fails
/// (CUDA 13.0, driver 580).
void ApiCalls::on_parent_in_graph() {
  if (serial_.exchange(true)) return;
  journal_.warn(
      "a graph may hold a kernel that launches kernels, which CUPTI can trace only by running kernels one at "
      "a time. From then on they did not overlap, each parent's time includes its children's, and each graph "
      "is timed as a whole.");
  client_.serialise_kernels();
}

/// During a capture a marker would become a part of the program's graph.
void ApiCalls::mark_unrecorded_work(const Function& function, const CUpti_CallbackData& call) {
  const bool is_untimed_graph = serial_ && !function.signature.kernel_word;
  if (!(launches_on_gpu_ || is_untimed_graph) || captures_ != 0 || !journal_.wants_now()) return;
  if (function.signature.kernel_word && !current_call.may_have_children) return;
  markers_.enqueue(call.contextUid, function.signature.launch_stream(call),
                   {call.correlationId, is_untimed_graph});
}

std::uint64_t ApiCalls::host_address_of(const ActivityRecord& work) {
  if (work.activity != Activity::kUpload && work.activity != Activity::kDownload) return 0;
  const std::scoped_lock lock{notes_mutex_};
  const CopyEnds& ends = copies_[static_cast<std::size_t>(work.correlation) % kRememberedCalls];
  if (ends.correlation != work.correlation) return 0;
  return work.activity == Activity::kUpload ? ends.source : ends.target;
}

}  // namespace gtune
