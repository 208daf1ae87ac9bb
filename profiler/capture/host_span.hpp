#pragma once

#include <cstdint>
#include <string>

namespace gtune {

/// The host moving the caller's data, which CUPTI cannot see. Times come from `Tracer::now_ns`.
struct HostSpan {
  std::string name;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t bytes = 0;
};

}  // namespace gtune
