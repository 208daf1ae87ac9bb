// What the Plans of all families offer.
#pragma once

#include "kernels/runtime/forks.hpp"
#include "kernels/runtime/pixel.hpp"
#include "kernels/runtime/planner.hpp"

namespace gtune::runtime {

/// A plan belongs to the process that creates it, and to the GPU that is current at that time. Its calls run
/// one after another, whichever streams and threads they come from.
class PlanBase {
 public:
  /// Whether the plan was created successfully and can be used in this process. If not, every run returns
  /// this error.
  [[nodiscard]] cudaError_t status() const {
    return planner_.get_deleter().owner.is_current() ? status_ : cudaErrorInitializationError;
  }

  /// The winner that `run` uses, or that `run_host` would use for this memory and this many frames.
  [[nodiscard]] Choice choice() const { return choice(Memory::kDevice, batch_); }
  [[nodiscard]] Choice choice(Memory memory, std::int64_t frames) const {
    return status_ == cudaSuccess ? planner_->choice(memory, frames) : Choice{};
  }

  /// `run` and `run_host` without the types of the buffers.
  cudaError_t run_on_gpu(const Buffers& buffers, cudaStream_t stream) {
    GTUNE_TRY(status());
    return planner_->run(buffers, stream);
  }
  cudaError_t run_from_host(const Buffers& buffers, std::int64_t frames) {
    GTUNE_TRY(status());
    return planner_->run_host(buffers, frames);
  }

 protected:
  explicit PlanBase(std::int64_t batch) : batch_{batch} {}

  /// A plan that is never prepared has the status cudaErrorInvalidValue.
  void prepare(int width, int height, std::vector<Option> options, Job fallback,
               const std::vector<CompiledIn>& kernels, const Cufft& cufft = {}) {
    if (batch_ < 1) return;
    status_ =
        planner_->prepare(width, height, batch_, std::move(options), std::move(fallback), kernels, cufft);
  }

  [[nodiscard]] std::int64_t batch() const { return batch_; }

 private:
  /// A forked child would wait forever for the staging threads, which it does not have.
  struct DeleteInOwner {
    OwningProcess owner;

    void operator()(Planner* planner) const {
      if (owner.is_current()) std::default_delete<Planner>{}(planner);
    }
  };

  std::unique_ptr<Planner, DeleteInOwner> planner_{new Planner, DeleteInOwner{}};
  std::int64_t batch_;
  cudaError_t status_ = cudaErrorInvalidValue;
};

}  // namespace gtune::runtime
