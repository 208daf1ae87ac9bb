// CUPTI counts no kernel of a graph. So a graph that holds a wanted kernel is run in steps for once: the
// nodes before that kernel, the kernel as a launch of its own, and the nodes after it.
#pragma once

#include <cuda.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "db/records/launch.hpp"

namespace gtune {

/// A program's graph as it would run now. Everything throws std::runtime_error if the driver refuses.
class GraphCopy {
 public:
  struct Kernel {
    CUgraphNode node = nullptr;
    const char* symbol = nullptr;
    LaunchShape shape;  ///< Only its grid and its block.
  };

  explicit GraphCopy(CUgraph graph);

  /// In an order in which they may run, with those of child graphs.
  [[nodiscard]] std::vector<Kernel> kernels() const;

  /// The node that stands for one of the program's graph.
  [[nodiscard]] CUgraphNode counterpart_of(CUgraphNode original) const;

  [[nodiscard]] CUgraph graph() const { return graph_.get(); }

 private:
  std::shared_ptr<CUgraph_st> graph_;
};

/// One run of a graph. Construction prepares all steps, so that a failure leaves the program's own launch as
/// it is.
class GraphSteps {
 public:
  GraphSteps(GraphCopy graph, std::vector<CUgraphNode> launched_alone);

  /// To be launched in place of the program's graph. It does nothing but note that it ran.
  [[nodiscard]] CUgraphExec substitute() const { return substitute_.get(); }

  /// Waits for the stream. False if the driver launched the program's graph all the same, which then must not
  /// run again.
  [[nodiscard]] bool was_substituted(CUstream stream) const;

  /// `around` gets the position of each kernel that is launched alone, and a function that it must call once.
  void run(CUstream stream,
           const std::function<void(std::size_t, const std::function<void()>&)>& around) const;

 private:
  using Executable = std::shared_ptr<CUgraphExec_st>;
  struct Step {
    Executable nodes;
    CUgraphNode kernel = nullptr;  ///< Set if `nodes` is not.
  };

  void add_steps(CUgraph graph);
  [[nodiscard]] bool holds_lone_kernel(CUgraphNode node) const;

  GraphCopy graph_;
  std::vector<CUgraphNode> launched_alone_;
  std::vector<Step> steps_;
  std::unique_ptr<std::atomic<bool>> substitute_ran_ = std::make_unique<std::atomic<bool>>();
  Executable substitute_;
};

}  // namespace gtune
