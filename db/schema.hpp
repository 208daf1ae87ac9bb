#pragma once

namespace gtune {

class Connection;

/// 0 for a database that is still empty. Refuses one that is another program's or from a newer gtune.
int schema_version(Connection& connection);

/// Refuses a file with damaged pages. A large file is not searched, so its damage shows when a query meets
/// it.
void check_integrity(Connection& connection);

/// Creates the schema, or brings it up to date.
void migrate(Connection& connection);

/// For reading without migrating: the tables that the file is too old to have appear empty, in memory,
/// and the columns that it lacks have their defaults.
void stand_in_for_newer_tables(Connection& connection);

}  // namespace gtune
