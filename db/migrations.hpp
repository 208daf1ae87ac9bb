#pragma once

#include <span>

namespace gtune {

/// Script N takes a database from schema version N to N + 1, so the number of scripts is the current version.
/// A released script never changes: a new column or view needs a new script, described in
/// docs/reference/database.md. A new script leaves the older tables unchanged, so that an older file can be
/// read without modifying it.
std::span<const char* const> migrations();

}  // namespace gtune
