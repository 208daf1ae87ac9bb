#pragma once

#include <functional>
#include <map>
#include <string>

#include "profiler/analysis/program/program_findings.hpp"

namespace gtune {

/// Writes the timeline that a program would have on an emulated GPU: streams in order, one engine for each
/// direction and one for kernels, and round figures. Nothing in it is a measurement.
class FakeProgram {
 public:
  static constexpr double kCallUs = 4;
  static constexpr double kLatencyUs =
      3;  ///< From a call to its work, and from the work's end to a waiting host.
  static constexpr double kPinnedBytesPerUs = 50e3;
  static constexpr double kPageableBytesPerUs = 10e3;

  struct Copy {
    bool up = true;
    std::int64_t bytes = 0;
    bool pageable = false;
    std::uint64_t address = 0;
    int stream = 0;  ///< The host waits for a copy in stream 0.
  };

  FakeProgram();

  void think(double time_us) { now_us_ += time_us; }
  void call(const std::string& name, double time_us);
  void launch(const std::string& kernel, double time_us, int stream = 0);
  /// A kernel with blocks of 256 threads, which runs beside those of other streams.
  void launch_grid(const std::string& kernel, double time_us, std::int64_t blocks, int stream = 0,
                   int registers = 32);
  void copy(const Copy& copy);
  /// The tracer's own work, which holds the thread up before its next call.
  void overhead(std::string_view name, double time_us);
  void wait();
  /// A kernel that stalls while this much managed memory is faulted in, in 64 pieces.
  void launch_faulting(const std::string& kernel, double time_us, std::int64_t bytes, double stall_us);
  void fault_on_host(std::int64_t bytes);
  void in_range(const std::string& name, const std::function<void()>& body);
  void in_function(const std::string& name, const std::function<void()>& body);
  /// The calls that follow come from this site.
  void move_to(const CallSite& site);
  /// The host's own work, during which a script's site is sampled every 2 ms.
  void think_in_script(double time_us);
  void repeat(int times, const std::function<void()>& body);
  /// What follows happens in a new process, whose correlation ids start again.
  void next_process();

  [[nodiscard]] double now_us() const { return now_us_; }
  [[nodiscard]] Trace trace() const;
  [[nodiscard]] ProgramAnalysis analysis() const { return analyse_program(trace(), {peaks()}, nullptr); }
  [[nodiscard]] static Peaks peaks();

 private:
  TraceEvent& add(Activity activity, const std::string& name, double start_us, double end_us,
                  const std::optional<LaunchShape>& launch = {});
  TraceEvent& enqueue(Activity activity, const std::string& name, double time_us, int stream);

  Trace trace_;
  double now_us_ = 0;
  std::uint32_t correlation_ = 0;
  std::uint32_t site_ = 0;
  std::map<int, double> stream_free_us_;
  std::map<Activity, double> engine_free_us_;
};

}  // namespace gtune
