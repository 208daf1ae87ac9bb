#pragma once

#include <span>

namespace gtune {

class Connection;

/// Script N takes a database from schema version N to N + 1, so the number of scripts is the current version.
/// A released script never changes: a new column or view needs a new script, described in
/// docs/reference/database.md. A new script leaves the older tables unchanged, so that an older file can be
/// read without modifying it.
std::span<const char* const> migrations();

/// Returns 0 for an empty database. Rejects a database that belongs to another program or to a newer gtune.
int schema_version(Connection& connection);

/// Rejects a file with damaged pages. A large file is not scanned, so its damage appears only when a query
/// reads it.
void check_integrity(Connection& connection);

/// Creates the schema, or brings it up to date.
void migrate(Connection& connection);

/// Allows reading without migrating. Tables that an old file lacks appear as empty in-memory tables, and
/// missing columns have their defaults.
void stand_in_for_newer_tables(Connection& connection);

}  // namespace gtune
