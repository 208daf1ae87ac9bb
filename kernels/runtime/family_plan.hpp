// Parts from which a built-in family makes its Plan.
#pragma once

#include "kernels/runtime/plan.hpp"

/// Declares, in a family's namespace, the two functions that the export defines. `tuned` returns a row for
/// each winner, and `compiled_in` returns the kernels for one type of pixel.
#define GTUNE_DECLARE_WINNERS(Key)           \
  using runtime::Choice;                     \
  using runtime::Memory;                     \
  using Tuned = runtime::Tuned<Key, Tuning>; \
  inline std::vector<Tuned> tuned();         \
  template <class Pixel>                     \
  std::vector<runtime::CompiledIn> compiled_in()

namespace gtune::runtime {

/// One winner in an exported header. `key` holds the settings that the winner was tuned with.
template <class Key, class Tuning>
struct Tuned {
  Key key;
  Tuning tuning;
  Option option;
};

/// Returns the winners among which a plan chooses. `job_for(row)` returns a winner's job for the plan's
/// problem, or nothing if the winner does not suit the problem. `job_for` may read
/// `row.option.same_settings`.
template <class Key, class Tuning, class JobFor>
std::vector<Option> options_from(std::vector<Tuned<Key, Tuning>> rows, const Key& key,
                                 const JobFor& job_for) {
  std::vector<Option> options;
  for (Tuned<Key, Tuning>& row : rows) {
    row.option.same_settings = row.key == key;
    if (std::optional<Job> job = job_for(row)) {
      row.option.job = std::move(*job);
      options.push_back(std::move(row.option));
    }
  }
  return options;
}

/// For a family with one output, and one input for each type of `In`.
template <class Out, class... In>
class TypedPlan : public PlanBase {
 public:
  /// Computes one batch in GPU memory. The call is asynchronous, and can be captured in a graph.
  cudaError_t run(const In*... in, Out* out, cudaStream_t stream = nullptr) {
    return run_on_gpu(buffers(in..., out), stream);
  }

  /// Computes any number of images in pageable, pinned or managed memory, and waits for the result.
  cudaError_t run_host(const In*... in, Out* out, std::int64_t frames) {
    return run_from_host(buffers(in..., out), frames);
  }
  cudaError_t run_host(const In*... in, Out* out) { return run_host(in..., out, batch()); }

 protected:
  using PlanBase::PlanBase;

 private:
  static Buffers buffers(const In*... in, Out* out) {
    return {{reinterpret_cast<const std::byte*>(in)...}, {reinterpret_cast<std::byte*>(out)}};
  }
};

}  // namespace gtune::runtime
