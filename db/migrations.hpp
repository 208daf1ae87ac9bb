#pragma once

#include <span>

namespace gtune {

/// Script N takes a database from schema version N to N + 1, so their count is the present version.
/// A released script never changes: a new column or view is a new script, described in
/// docs/reference/database.md. It leaves the older tables as they are, so that an older file can be read
/// without being changed.
std::span<const char* const> migrations();

}  // namespace gtune
