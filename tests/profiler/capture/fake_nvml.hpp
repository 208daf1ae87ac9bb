#pragma once

namespace gtune {

/// What the stand-in for NVML answers. It knows one card, "GPU-known", and only the older throttling call.
struct FakeNvml {
  unsigned long long clock_reasons = 0;
  bool has_memory_clock = true;
  int users = 0;
};

FakeNvml& fake_nvml();

}  // namespace gtune
