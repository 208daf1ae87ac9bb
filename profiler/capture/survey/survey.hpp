// A survey is what one whole run of a program did on the GPU. gtune and libgtune-survey.so talk through a
// folder, which holds the request, a survey for each process, and the saved downloads. Every function throws
// std::exception if a file cannot be read or written.
#pragma once

#include <filesystem>
#include <optional>

#include "db/records/trial.hpp"

namespace gtune {

constexpr const char* kSurveyFolderVariable = "GTUNE_SURVEY_FOLDER";

struct SurveyRequest {
  /// Runs kernels one at a time. CUPTI then adds no code to each block, but misses kernels in graphs.
  bool is_serial = false;
  std::string turns_file;  ///< Runs that overlap lock this file, so that one at a time uses the GPU.
  double most_gpu_s = 0;   ///< A run whose turns last longer in total is killed. Zero for no limit.
  std::int64_t most_saved_bytes = 0;  ///< Of downloads.
};

struct SurveyedKernel {
  std::string name;  ///< Demangled.
  double time_us = 0;
  std::vector<Launches> launches;  ///< The shape with the most time comes first.
  /// For each argument of at most eight bytes that never varied, its bits. Empty if no launch was seen.
  std::vector<std::optional<std::uint64_t>> fixed_arguments;
  bool has_aliases = false;  ///< Two pointers of one launch pointed into the same allocation.
};

inline std::int64_t launch_count(const SurveyedKernel& kernel) {
  std::int64_t count = 0;
  for (const Launches& launches : kernel.launches) count += launches.count;
  return count;
}

/// A copy to the host, or the contents of memory that the host and the kernels share.
struct Download {
  std::string hash;
  std::int64_t bytes = 0;

  auto operator<=>(const Download&) const = default;
};

struct Survey {
  std::string failure;  ///< Why the rest is incomplete.
  bool is_timed_out = false;
  bool has_graphs = false;
  std::vector<SurveyedKernel> kernels;
  std::vector<Download> downloads;
  double kernel_us = 0;           ///< While any kernel ran.
  double gpu_s = 0;               ///< Of its turns.
  std::int64_t failed_calls = 0;  ///< Launches, and calls that wait for them.
  double memory_share = 0;        ///< The largest part of the GPU's memory that was seen in use.
};

class SurveyFolder {
 public:
  explicit SurveyFolder(std::filesystem::path path) : path_{std::move(path)} {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Exists only if the download was saved.
  [[nodiscard]] std::filesystem::path file_of(const Download& download) const {
    return path_ / download.hash;
  }

  void write(const SurveyRequest& request) const;
  [[nodiscard]] SurveyRequest request() const;

  /// Replaces this process's survey.
  void write(const Survey& survey) const;
  /// One for each process that started CUDA, in the order of their process IDs.
  [[nodiscard]] std::vector<Survey> surveys() const;

 private:
  std::filesystem::path path_;
};

/// Adds a kernel's launches to those of another with the same code.
void merge(SurveyedKernel& into, const SurveyedKernel& more);

}  // namespace gtune
