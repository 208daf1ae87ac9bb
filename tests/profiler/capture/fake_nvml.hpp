#pragma once

#include <map>
#include <vector>

namespace gtune {

/// What the fake NVML answers. It knows one GPU, "GPU-known", and only the older throttling call.
struct FakeNvml {
  unsigned long long clock_reasons = 0;
  bool has_memory_clock = true;
  int users = 0;
  unsigned utilization_percent = 0;
  std::vector<unsigned> pids;
  std::map<unsigned, unsigned> percent_by_pid;
  bool samples_processes = true;
};

FakeNvml& fake_nvml();

}  // namespace gtune
