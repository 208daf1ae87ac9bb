// The class and size of an array or a handle, and how the gateways tell them to each other.
#pragma once

#include "kernels/mex/arguments.hpp"

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-use-nodiscard): C++11
namespace gtune {
namespace mex {

struct Class {
  mxClassID id;
  const char* name;
  std::size_t bytes;
  gtune_type element;
};

inline const std::vector<Class>& classes() {
  static const std::vector<Class> kAll{
      {mxUINT8_CLASS, "uint8", 1, GTUNE_U8},    {mxSINGLE_CLASS, "single", 4, GTUNE_F32},
      {mxDOUBLE_CLASS, "double", 8, GTUNE_F64}, {mxINT8_CLASS, "int8", 1, GTUNE_I8},
      {mxINT16_CLASS, "int16", 2, GTUNE_I16},   {mxUINT16_CLASS, "uint16", 2, GTUNE_U16},
      {mxINT32_CLASS, "int32", 4, GTUNE_I32},   {mxUINT32_CLASS, "uint32", 4, GTUNE_U32},
      {mxINT64_CLASS, "int64", 8, GTUNE_I64},   {mxUINT64_CLASS, "uint64", 8, GTUNE_U64}};
  return kAll;
}

using Lengths = std::vector<std::size_t>;

struct Layout {
  mxClassID type;
  Lengths sides;  ///< At least two, and none is 0.

  std::size_t elements() const {
    std::size_t count = 1;
    for (const std::size_t side : sides) count *= side;
    return count;
  }
  std::size_t bytes() const { return elements() * known_class().bytes; }
  const char* class_name() const { return known_class().name; }

  const Class& known_class() const {
    return *std::find_if(classes().begin(), classes().end(),
                         [this](const Class& one) { return one.id == type; });
  }
};

inline bool is_handle(const mxArray* array) { return mxIsClass(array, "gtune_array"); }

inline Layout layout_of(const mxArray* array, const std::string& what = "the array") {
  require_plain_numbers(array, what);
  const mwSize* sides = mxGetDimensions(array);
  return {mxGetClassID(array), {sides, sides + mxGetNumberOfDimensions(array)}};
}

inline mxClassID class_in(const mxArray* class_name) {
  std::vector<std::string> names;
  for (const Class& one : classes()) names.emplace_back(one.name);
  return classes()[choice_in(class_name, "the class", names)].id;
}

inline Layout layout_in(const mxArray* sides, mxClassID type) {
  Layout layout{type, {}};
  double elements = 1;
  for (const double side : doubles_in(sides, "the size")) {
    elements *= side;
    if (side < 1 || side != std::round(side) || elements > 1e14)
      throw Refusal{"gtune:shape", "the size must be integers from 1 up, of an array that memory can hold"};
    layout.sides.push_back(static_cast<std::size_t>(side));
  }
  if (layout.sides.size() < 2) throw Refusal{"gtune:shape", "the size must have at least two numbers"};
  while (layout.sides.size() > 2 && layout.sides.back() == 1) layout.sides.pop_back();
  return layout;
}

inline mxArray* sides_array(const Layout& layout) {
  mxArray* array = mxCreateDoubleMatrix(1, static_cast<mwSize>(layout.sides.size()), mxREAL);
  std::copy(layout.sides.begin(), layout.sides.end(), static_cast<double*>(mxGetData(array)));
  return array;
}

/// Zeroing a 1080p frame would take a fifth of a call.
inline mxArray* array_for(const Layout& layout) {
  std::vector<mwSize> sides{layout.sides.begin(), layout.sides.end()};
  return mxCreateUninitNumericArray(static_cast<mwSize>(sides.size()), sides.data(), layout.type, mxREAL);
}

}  // namespace mex
}  // namespace gtune
// NOLINTEND(modernize-concat-nested-namespaces,modernize-use-nodiscard)
