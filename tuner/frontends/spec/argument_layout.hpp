// Where the numbers and pointers of a kernel's argument lie.
#pragma once

#include <set>

#include "tuner/compile/module_facts.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

struct ArgumentLayout {
  std::vector<std::size_t> offsets;  ///< One for each leaf.
  std::size_t bytes = 0;

  bool operator==(const ArgumentLayout&) const = default;
};

/// Its numbers and pointers in order, out of any nested lists.
std::vector<const Argument*> leaves_of(const Argument& argument);

/// With `as_vectors`, a list of two or four numbers of one type is aligned as float2 and float4 are.
ArgumentLayout layout_by_c_rules(const Argument& argument, const Frame& frame, bool as_vectors = false);

/// Names an argument among a module's layouts.
std::string layout_name(std::size_t launch, std::size_t argument);

/// From a module's marks for this argument. Absent if its members do not each begin on a byte of their own.
std::optional<ArgumentLayout> layout_by_compiler(const Argument& argument, const Frame& frame,
                                                 const std::string& marks);

/// The names of the buffers that the program's kernels take as `bool*`.
std::set<std::string> bool_buffers(const Spec& spec, const Frame& frame, const Layouts& layouts);

}  // namespace gtune::spec
