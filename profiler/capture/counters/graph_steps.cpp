#include "profiler/capture/counters/graph_steps.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "profiler/capture/ask_driver.hpp"

namespace gtune {
namespace {

using Graph = std::shared_ptr<CUgraph_st>;

void demand(const char* function, auto... arguments) {
  if (!ask_driver(function, arguments...))
    throw std::runtime_error{std::string{"its graph cannot be run in steps, because "} + function +
                             " failed; a graph must have no conditional nodes and allocate no memory"};
}

Graph owned(CUgraph graph) {
  return {graph, [](CUgraph own) { ask_driver("cuGraphDestroy", own); }};
}

Graph clone_of(CUgraph graph) {
  CUgraph clone = nullptr;
  demand("cuGraphClone", &clone, graph);
  return owned(clone);
}

std::shared_ptr<CUgraphExec_st> executable_of(const Graph& graph) {
  CUgraphExec executable = nullptr;
  demand("cuGraphInstantiateWithFlags", &executable, graph.get(), 0ULL);
  return {executable, [](CUgraphExec own) { ask_driver("cuGraphExecDestroy", own); }};
}

CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type{};
  demand("cuGraphNodeGetType", node, &type);
  return type;
}

CUgraph child_of(CUgraphNode node) {
  CUgraph child = nullptr;
  demand("cuGraphChildGraphNodeGetGraph", node, &child);
  return child;
}

CUDA_KERNEL_NODE_PARAMS launch_of(CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  demand("cuGraphKernelNodeGetParams_v2", node, &launch);
  return launch;
}

/// Each node comes after those that it depends on, and otherwise in the order in which they were added.
std::vector<CUgraphNode> sorted_nodes(CUgraph graph) {
  std::size_t count = 0;
  demand("cuGraphGetNodes", graph, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0) return nodes;
  demand("cuGraphGetNodes", graph, nodes.data(), &count);
  demand("cuGraphGetEdges_v2", graph, static_cast<CUgraphNode*>(nullptr), static_cast<CUgraphNode*>(nullptr),
         static_cast<CUgraphEdgeData*>(nullptr), &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) demand("cuGraphGetEdges_v2", graph, from.data(), to.data(), kinds.data(), &count);

  std::map<CUgraphNode, std::size_t> positions;
  for (CUgraphNode node : nodes) positions.emplace(node, positions.size());
  std::vector<std::vector<std::size_t>> dependents(nodes.size());
  std::vector<int> awaited(nodes.size());
  for (std::size_t edge = 0; edge < from.size(); ++edge) {
    dependents[positions.at(from[edge])].push_back(positions.at(to[edge]));
    ++awaited[positions.at(to[edge])];
  }
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (awaited[i] == 0) ready.insert(i);
  }
  std::vector<CUgraphNode> sorted;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    sorted.push_back(nodes[next]);
    for (const std::size_t dependent : dependents[next]) {
      if (--awaited[dependent] == 0) ready.insert(dependent);
    }
  }
  return sorted;
}

void add_kernels(CUgraph graph, std::vector<GraphCopy::Kernel>& kernels) {
  for (CUgraphNode node : sorted_nodes(graph)) {
    if (type_of(node) == CU_GRAPH_NODE_TYPE_GRAPH) add_kernels(child_of(node), kernels);
    if (type_of(node) != CU_GRAPH_NODE_TYPE_KERNEL) continue;
    const CUDA_KERNEL_NODE_PARAMS launch = launch_of(node);
    const char* symbol = nullptr;
    if (!ask_driver("cuFuncGetName", &symbol, launch.func)) demand("cuKernelGetName", &symbol, launch.kern);
    kernels.push_back({node,
                       symbol,
                       {.grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                        .block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ}}});
  }
}

void launch_alone(CUgraphNode node, CUstream stream) {
  std::vector<CUlaunchAttribute> attributes;
  for (const CUlaunchAttributeID id :
       {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
    CUlaunchAttribute attribute{.id = id};
    // Both values begin with an integer that is 0 unless the attribute is set.
    if (ask_driver("cuGraphKernelNodeGetAttribute", node, id, &attribute.value) &&
        attribute.value.cooperative != 0)
      attributes.push_back(attribute);
  }
  const CUDA_KERNEL_NODE_PARAMS launch = launch_of(node);
  const CUlaunchConfig config{launch.gridDimX,       launch.gridDimY,
                              launch.gridDimZ,       launch.blockDimX,
                              launch.blockDimY,      launch.blockDimZ,
                              launch.sharedMemBytes, stream,
                              attributes.data(),     static_cast<unsigned>(attributes.size())};
  demand("cuLaunchKernelEx", &config,
         launch.func != nullptr ? launch.func : reinterpret_cast<CUfunction>(launch.kern),
         launch.kernelParams, launch.extra);
}

/// A path between two neighbours in the sorted order stays between them, so their dependencies all remain.
Graph part_of(CUgraph graph, const std::vector<CUgraphNode>& sorted, std::size_t first, std::size_t end) {
  Graph part = clone_of(graph);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i >= first && i < end) continue;
    CUgraphNode node = nullptr;
    demand("cuGraphNodeFindInClone", &node, sorted[i], part.get());
    demand("cuGraphDestroyNode", node);
  }
  return part;
}

}  // namespace

GraphCopy::GraphCopy(CUgraph graph) : graph_{clone_of(graph)} {}

std::vector<GraphCopy::Kernel> GraphCopy::kernels() const {
  std::vector<Kernel> kernels;
  add_kernels(graph(), kernels);
  return kernels;
}

CUgraphNode GraphCopy::counterpart_of(CUgraphNode original) const {
  CUgraphNode node = nullptr;
  demand("cuGraphNodeFindInClone", &node, original, graph());
  return node;
}

GraphSteps::GraphSteps(GraphCopy graph, std::vector<CUgraphNode> launched_alone)
    : graph_{std::move(graph)}, launched_alone_{std::move(launched_alone)} {
  add_steps(graph_.graph());
  CUgraph empty = nullptr;
  demand("cuGraphCreate", &empty, 0U);
  const Graph noting = owned(empty);
  const CUDA_HOST_NODE_PARAMS note{[](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
                                   substitute_ran_.get()};
  CUgraphNode node = nullptr;
  demand("cuGraphAddHostNode", &node, empty, static_cast<const CUgraphNode*>(nullptr), std::size_t{0}, &note);
  substitute_ = executable_of(noting);
}

bool GraphSteps::holds_lone_kernel(CUgraphNode node) const {
  if (type_of(node) != CU_GRAPH_NODE_TYPE_GRAPH) return std::ranges::count(launched_alone_, node) > 0;
  return std::ranges::any_of(sorted_nodes(child_of(node)),
                             [&](CUgraphNode inner) { return holds_lone_kernel(inner); });
}

void GraphSteps::add_steps(CUgraph graph) {
  const std::vector<CUgraphNode> sorted = sorted_nodes(graph);
  std::size_t first = 0;
  for (std::size_t i = 0; i <= sorted.size(); ++i) {
    if (i < sorted.size() && !holds_lone_kernel(sorted[i])) continue;
    if (first < i) steps_.push_back({executable_of(part_of(graph, sorted, first, i))});
    first = i + 1;
    if (i == sorted.size()) break;
    type_of(sorted[i]) == CU_GRAPH_NODE_TYPE_GRAPH ? add_steps(child_of(sorted[i]))
                                                   : steps_.push_back({.kernel = sorted[i]});
  }
}

bool GraphSteps::was_substituted(CUstream stream) const {
  return ask_driver("cuStreamSynchronize", stream) && *substitute_ran_;
}

void GraphSteps::run(CUstream stream,
                     const std::function<void(std::size_t, const std::function<void()>&)>& around) const {
  for (const Step& step : steps_) {
    if (step.nodes) {
      demand("cuGraphLaunch", step.nodes.get(), stream);
    } else {
      around(
          static_cast<std::size_t>(std::ranges::find(launched_alone_, step.kernel) - launched_alone_.begin()),
          [&] { launch_alone(step.kernel, stream); });
    }
  }
  demand("cuStreamSynchronize", stream);
}

}  // namespace gtune
