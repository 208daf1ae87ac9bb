#pragma once

#include <optional>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

// A profile as rows, with its events in blobs. The caller holds the transaction.
namespace gtune {

class Connection;

void insert_profile(Connection& connection, RunId run, const Profile& profile, const Split& steady);
std::optional<Profile> select_profile(Connection& connection, RunId run);

}  // namespace gtune
