#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// What precedes the samples in NumPy's .npy format.
struct NpyHeader {
  std::string descr;  ///< The dtype, as "<f4".
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// Takes a header of version 1, 2 or 3 from the front of `bytes`. Throws ImageError.
NpyHeader take_npy_header(std::string_view& bytes);

/// As numpy.save writes it.
std::string to_bytes(const NpyHeader& header);

}  // namespace gtune
