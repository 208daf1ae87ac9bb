// The results of other tuners, as a space whose times are known.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "db/records/trial.hpp"

namespace gtune {

constexpr std::size_t kMaxRecordedBytes = 256U << 20U;

struct Recording {
  Status status = Status::kOk;
  std::optional<double> time_us;   ///< If the status is `ok`.
  std::vector<double> samples_us;  ///< If the file keeps them.
};

struct RecordedSpace {
  std::string device;  ///< Empty if the file does not say, as is the next.
  std::string kernel;
  std::map<Config, Recording> points;  ///< Of a configuration that is listed twice, the first.
  std::string format;
  std::vector<std::int64_t> problem_size;
};

/// A Kernel Tuner cache, even one whose sweep was cut off, or T4 or KTT results; gzipped or not. Throws
/// InputError.
RecordedSpace read_recorded_space(const std::filesystem::path& file);

}  // namespace gtune
