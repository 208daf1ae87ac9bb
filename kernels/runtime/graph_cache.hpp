#pragma once

#include <algorithm>
#include <list>

#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/handles.hpp"

namespace gtune::runtime {

/// Replays work as a graph. A graph holds its pointers and is slow to build, so one is built only for
/// buffers that come a second time; a caller who never reuses buffers pays nothing.
class GraphCache {
 public:
  template <class Enqueue>
  cudaError_t run(const Buffers& buffers, std::int64_t items, cudaStream_t stream, const Enqueue& enqueue) {
    const auto found = std::find_if(recent_.begin(), recent_.end(), [&](const Entry& entry) {
      return entry.items == items && entry.buffers.inputs == buffers.inputs &&
             entry.buffers.outputs == buffers.outputs;
    });
    if (found == recent_.end()) {
      if (recent_.size() == kCapacity) recent_.pop_back();
      recent_.push_front({buffers, items, nullptr});
      return enqueue();
    }
    recent_.splice(recent_.begin(), recent_, found);
    if (!found->graph) GTUNE_TRY(capture(found->graph, stream, enqueue));
    return cudaGraphLaunch(found->graph.get(), stream);
  }

 private:
  static constexpr std::size_t kCapacity = 16;

  struct Entry {
    Buffers buffers;
    std::int64_t items;
    OwnedGraph graph;
  };

  std::list<Entry> recent_;
};

}  // namespace gtune::runtime
