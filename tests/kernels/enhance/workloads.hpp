#pragma once

#include "kernels/dataset.hpp"
#include "kernels/enhance/family.hpp"
#include "tests/kernels/harness/run_job.hpp"

namespace gtune::enhance {

struct Shape {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t batch = 1;
};

/// The default chain, but for `settings`.
inline Workload workload_of(const Shape& shape, Values settings = {}) {
  for (const Setting& setting : family().description().settings)
    settings.try_emplace(setting.name, setting.default_value);
  return {"enhance", {shape.width, shape.height}, ElementType::kU8, shape.batch, std::move(settings)};
}

inline harness::Batch frames_of(const Workload& workload, const Pattern& pattern) {
  return inputs_of(family().signature(workload), pattern, workload.batch, 1);
}
inline harness::Batch photos_of(const Workload& workload) {
  return frames_of(workload, family().task(workload).patterns.back());
}

inline harness::Batch as_frame(const std::vector<int>& levels) {
  harness::Batch frame{1};
  for (const int level : levels) frame[0].push_back(static_cast<std::byte>(level));
  return frame;
}

/// One row of pixels, without filtering.
struct KnownCurve {
  const char* curve;
  std::vector<int> in;
  std::vector<int> out;

  [[nodiscard]] Workload workload() const {
    return workload_of({std::ssize(in), 1}, {{"curve", curve}, {"rounds", 0}});
  }
};

/// Those for `equalize` are what equalizeHist of OpenCV 5.1.0 gave.
inline std::vector<KnownCurve> known_curves() {
  return {// 42.5, 127.5 and 212.5 go to the even side.
          {"equalize", {9, 9, 10, 20, 20, 30, 30, 200}, {0, 0, 42, 128, 128, 212, 212, 255}},
          // 7 * (255 / 14) is a tie, but falls short of it in f32.
          {"equalize",
           {0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2},
           {0, 127, 127, 127, 127, 127, 127, 127, 255, 255, 255, 255, 255, 255, 255}},
          {"equalize", {7, 7, 7}, {7, 7, 7}},
          {"equalize", {255, 254}, {255, 0}},
          {"stretch", {100, 101, 103, 105, 106}, {0, 43, 128, 213, 255}},
          {"stretch", {255, 255}, {255, 255}},
          {"gamma:0.5", {0, 1, 64, 254, 255}, {0, 16, 128, 254, 255}},
          {"gamma:2", {11, 12, 128}, {0, 1, 64}}};
}

}  // namespace gtune::enhance
