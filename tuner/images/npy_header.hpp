// The header of NumPy's .npy format. array.cpp defines these functions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/element_type.hpp"

namespace gtune {

/// What precedes the samples in NumPy's .npy format.
struct NpyHeader {
  std::string descr;  ///< The dtype, as "<f4".
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// The dtype without its byte order, as in "f4".
std::string_view dtype_code(std::string_view descr);
/// Returns nothing unless the dtype is a plain number.
std::optional<ElementType> type_of_dtype(std::string_view descr);
std::string dtype_of(ElementType type, bool big_endian);

/// Takes a header of version 1, 2 or 3 from the front of `bytes`. Throws ImageError.
NpyHeader take_npy_header(std::string_view& bytes);

/// As numpy.save writes it.
std::string to_bytes(const NpyHeader& header);

}  // namespace gtune
