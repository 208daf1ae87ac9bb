#include "profiler/capture/inject/journal.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "profiler/capture/cupti_client.hpp"
#include "profiler/capture/inject/call_stacks.hpp"

namespace gtune {
namespace {

/// About 50 MB. It fills if the disk stalls, or if a program marks ranges and never starts CUDA.
constexpr std::size_t kMostWaitingEvents = 1'000'000;
/// More means ranges that are never closed, so the oldest are given up.
constexpr std::size_t kMostOpenSpans = 4096;
/// Each takes about 600 bytes in the end.
constexpr std::size_t kMostLabels = 50'000;
constexpr std::size_t kMostOperandLists = 20'000;

Journal* the_journal = nullptr;
thread_local std::optional<std::uint32_t> this_threads_lane;

}  // namespace

Journal* Journal::instance() {
  [[maybe_unused]] static const bool kAsked = [] {
    std::optional<SpoolRequest> request = SpoolRequest::from_text(std::getenv(kSpoolVariable));
    if (!request) return false;
    the_journal = new Journal{std::move(*request)};
    // The parent's journal may be locked forever, by a thread that does not exist in the child.
    pthread_atfork(nullptr, nullptr, [] {
      harmlessly([] { the_journal = new Journal{the_journal->request()}; });
      this_threads_lane.reset();
    });
    return true;
  }();
  return the_journal;
}

std::int64_t Journal::now_ns() const { return CuptiClient::now_ns() - request_.origin_ns; }

bool Journal::wants(std::int64_t time_ns) const {
  return overlaps({.start_ns = time_ns, .end_ns = time_ns}, request_.window);
}

std::uint32_t Journal::label(EventLabel label) {
  const std::scoped_lock lock{tables_mutex_};
  const auto [place, is_new] = labels_.try_emplace(std::move(label), labels_.size());
  if (is_new) news_.labels.push_back(place->first);
  return place->second;
}

std::uint32_t Journal::range_label(std::string name) {
  EventLabel range{Activity::kRange, std::move(name)};
  {
    const std::scoped_lock lock{tables_mutex_};
    if (labels_.size() >= kMostLabels && !labels_.contains(range)) {
      if (!std::exchange(folds_names_, true))
        news_.warnings.emplace_back(
            "NVTX ranges have too many names, so the later ones are merged: # stands for a digit");
      std::ranges::replace_if(
          range.name, [](char character) { return character >= '0' && character <= '9'; }, '#');
      if (labels_.size() >= 2 * kMostLabels && !labels_.contains(range)) range.name = "other ranges";
    }
  }
  return label(std::move(range));
}

std::uint32_t Journal::lane(Lane lane) {
  const std::scoped_lock lock{tables_mutex_};
  const auto [place, is_new] = lanes_.try_emplace({lane.gpu, lane.id}, lanes_.size());
  if (!is_new) return place->second;
  lane.is_default_stream = lane.gpu && lane.id && default_streams_.contains(*lane.id);
  news_.lanes.push_back(lane);
  return place->second;
}

void Journal::note_default_stream(std::int64_t stream) {
  const std::scoped_lock lock{tables_mutex_};
  default_streams_.insert(stream);
}

std::uint32_t Journal::gpu_lane(std::uint32_t gpu, std::optional<std::int64_t> stream) {
  return lane({.gpu = gpu, .id = stream});
}

std::uint32_t Journal::lane_of_this_thread() {
  if (!this_threads_lane) this_threads_lane = lane({.id = gettid()});
  return *this_threads_lane;
}

std::optional<std::uint32_t> Journal::lane_of_thread(std::int64_t thread) {
  const std::scoped_lock lock{tables_mutex_};
  const auto known = lanes_.find({std::nullopt, thread});
  return known == lanes_.end() ? std::nullopt : std::optional{known->second};
}

std::uint32_t Journal::site(std::span<const std::uintptr_t> return_addresses, const PythonCall& python) {
  std::pair key{std::vector<std::uintptr_t>{return_addresses.begin(), return_addresses.end()}, python};
  if (const std::scoped_lock lock{tables_mutex_}; sites_.contains(key)) return sites_.at(key);
  // The stack is resolved at once, because a library may be unloaded. Resolving takes the loader's lock, so
  // ours must not be held.
  CallStack stack = locate_in_files(return_addresses);
  const std::scoped_lock lock{tables_mutex_};
  const auto [place, is_new] = sites_.try_emplace(std::move(key), sites_.size() + 1);
  if (is_new) news_.callers.push_back({std::move(stack), python});
  return place->second;
}

std::uint32_t Journal::operands(Operands operands) {
  const std::scoped_lock lock{operands_mutex_};
  if (operands.empty() || (operands_.size() == kMostOperandLists && !operands_.contains(operands))) return 0;
  const auto [place, is_new] = operands_.try_emplace(std::move(operands), operands_.size() + 1);
  if (is_new) new_operands_.push_back(place->first);
  return place->second;
}

void Journal::add_code(NamedCode code) {
  const std::scoped_lock lock{tables_mutex_};
  news_.code.push_back(std::move(code));
}

Journal::SpanId Journal::open(TraceEvent event, Nesting nesting) {
  event.lane = lane_of_this_thread();
  const std::scoped_lock lock{host_mutex_};
  if (open_.size() == kMostOpenSpans) {
    open_.erase(open_.begin());
    lose(1);
  }
  event.start_ns = now_ns();
  open_.push_back({++last_span_, nesting, event});
  return last_span_;
}

void Journal::close(SpanId span, std::int64_t end_ns, std::uint32_t site, std::uint32_t operands) {
  const std::scoped_lock lock{host_mutex_};
  const auto open = std::ranges::lower_bound(open_, span, {}, &OpenSpan::id);
  if (open == open_.end() || open->id != span) return;
  TraceEvent event = open->event;
  open_.erase(open);
  event.end_ns = end_ns;
  event.site = site;
  event.memory = operands;
  keep(event, host_events_);
}

std::vector<Journal::SpanId> Journal::open_spans(Nesting nesting) {
  const std::uint32_t thread = lane_of_this_thread();
  std::vector<SpanId> spans;
  const std::scoped_lock lock{host_mutex_};
  for (const OpenSpan& span : open_) {
    if (span.nesting == nesting && span.event.lane == thread) spans.push_back(span.id);
  }
  return spans;
}

void Journal::add_since(std::int64_t start_ns, std::uint32_t label, std::uint32_t correlation) {
  const TraceEvent event{.start_ns = start_ns,
                         .end_ns = now_ns(),
                         .label = label,
                         .lane = lane_of_this_thread(),
                         .correlation = correlation};
  const std::scoped_lock lock{host_mutex_};
  keep(event, host_events_);
}

void Journal::add_from_own_thread(const TraceEvent& event) {
  const std::scoped_lock lock{cupti_mutex_};
  keep(event, cupti_events_);
}

void Journal::keep(const TraceEvent& event, std::vector<TraceEvent>& events) {
  if (!overlaps(event, request_.window)) return;
  if (events.size() < kMostWaitingEvents) {
    events.push_back(event);
  } else {
    ++lost_records_;
  }
}

void Journal::lose(std::int64_t records) {
  if (wants_now()) lost_records_ += records;
}

void Journal::warn(const std::string& warning) {
  const std::scoped_lock lock{tables_mutex_};
  news_.warnings.push_back(warning);
}

void Journal::take(SpoolBatch& batch) {
  batch.events.clear();
  batch.under_way.clear();
  {
    const std::scoped_lock lock{host_mutex_};
    batch.time_ns = now_ns();
    batch.events.swap(host_events_);
    for (const OpenSpan& span : open_) {
      if (span.event.start_ns < request_.window.end_ns) batch.under_way.push_back(span.event);
    }
  }
  if (batch.time_ns < request_.window.start_ns) batch.under_way.clear();
  {
    const std::scoped_lock lock{cupti_mutex_};
    batch.events.insert(batch.events.end(), cupti_events_.begin(), cupti_events_.end());
    cupti_events_.clear();
  }
  batch.lost_records = lost_records_.exchange(0);
  // Last, so that they describe every event above.
  const std::scoped_lock lock{tables_mutex_, operands_mutex_};
  batch.labels = std::exchange(news_.labels, {});
  batch.lanes = std::exchange(news_.lanes, {});
  batch.callers = std::exchange(news_.callers, {});
  batch.operands = std::exchange(new_operands_, {});
  batch.code = std::exchange(news_.code, {});
  batch.warnings = std::exchange(news_.warnings, {});
}

}  // namespace gtune
