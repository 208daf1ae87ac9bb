// Collects the results that a program takes from the GPU.
#pragma once

#include <cupti.h>

#include <map>
#include <set>

#include "profiler/capture/survey/survey.hpp"

namespace gtune {

/// Not thread-safe.
class Downloads {
 public:
  Downloads(SurveyFolder folder, std::int64_t most_saved_bytes)
      : folder_{std::move(folder)}, room_bytes_{most_saved_bytes} {}

  /// Call after any call that has succeeded. It waits for an asynchronous download.
  void add_copy(CUpti_CallbackId call, const void* parameters);

  /// The host reads managed memory, and pinned memory that a kernel is given, without a copy.
  void watch(CUdeviceptr address, std::size_t bytes) { shared_[address] = bytes; }
  /// Call before memory is freed.
  void release(CUdeviceptr address);
  void release_all();
  /// Call when the host has waited for new kernels. Reading after every wait would be too slow for a loop, so
  /// this reads after the first, the second, the fourth and so on.
  void on_kernels_ended();

  [[nodiscard]] const std::vector<Download>& all() const { return all_; }

 private:
  template <class Copy>
  void add_rows(const Copy& copy, std::size_t depth, std::size_t rows_in_slice, std::size_t first_slice);
  void add_shared(CUdeviceptr address, std::size_t bytes);
  void add(std::string_view bytes);

  SurveyFolder folder_;
  std::int64_t room_bytes_;
  std::vector<Download> all_;
  std::set<std::string> saved_;
  std::map<CUdeviceptr, std::size_t> shared_;
  std::uint64_t waits_ = 0;
};

}  // namespace gtune
