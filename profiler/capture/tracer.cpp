#include "profiler/capture/tracer.hpp"

#include <chrono>
#include <utility>

#include "profiler/capture/activity_session.hpp"
#include "profiler/capture/timeline.hpp"

namespace gtune {

Tracer::Tracer() : session_{ActivitySession::instance()} {}

std::int64_t Tracer::now_ns() { return CuptiClient::now_ns(); }

void Tracer::begin() {
  began_ns_ = now_ns();
  session_.start_recording();
}

Trace Tracer::end(std::int64_t start_ns, std::int64_t end_ns, std::span<const HostSpan> host_copies) {
  ActivityRecords recording = session_.finish_recording();
  const std::chrono::nanoseconds wall_clock = std::chrono::system_clock::now().time_since_epoch();
  const std::int64_t delivered_ns = now_ns();
  const CallTimes times{.call = {start_ns, end_ns},
                        .recording = {began_ns_, delivered_ns},
                        .wall_clock_lead_ns = wall_clock.count() - delivered_ns};
  return timeline_of(std::move(recording), times, host_copies);
}

bool Tracer::records_migrations() const { return session_.records_migrations(); }

std::string Tracer::version() const { return cupti_release(session_.api_version()); }

std::string cupti_version() { return cupti_release(load_cupti().api_version); }

}  // namespace gtune
