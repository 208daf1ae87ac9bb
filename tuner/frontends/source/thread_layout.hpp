// How a kernel depends on the way in which its threads are divided into blocks.
#pragma once

#include "tuner/frontends/source/translation_unit.hpp"

namespace gtune::source {

struct ThreadLayout {
  /// The kernel, and the user's functions that it calls, each as it is written.
  std::vector<Cursor> functions;
  /// It sees its place only through blockIdx * blockDim + threadIdx and gridDim * blockDim.
  bool reads_only_global_indices = true;
  bool has_shared_memory = false;
  bool threads_cooperate = false;  ///< Through shared memory, barriers or warp functions.
  bool blocks_cooperate = false;   ///< Through fences, a cluster or a barrier of the grid.
  bool callee_reads_block_index = false;
  bool has_return = false;  ///< In its own body.
  /// False if some of its code is missing or chosen at run time, has errors, or is assembly that reads
  /// indices or waits.
  bool is_understood = true;
};

/// `instances` are what its launches name. A template itself leaves some calls open, so it may not be
/// understood.
ThreadLayout layout_of(const TranslationUnit& unit, const Cursor& kernel,
                       const std::vector<Cursor>& instances);

/// Such as "blockIdx". Empty unless the node names one of the four built-in indices and sizes.
std::string built_in_named_by(const Cursor& node);

}  // namespace gtune::source
