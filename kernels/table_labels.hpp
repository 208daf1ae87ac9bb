// The column and row numbers that pandas writes around a table, which look like more numbers.
#pragma once

#include "kernels/number_table.hpp"

namespace gtune {

/// Drops a header row or an index column if it is unambiguous. Throws an InputError that begins with `source`
/// if the first row or column could be either labels or data.
NumberTable without_labels(const NumberTable& table, const std::string& source);

}  // namespace gtune
