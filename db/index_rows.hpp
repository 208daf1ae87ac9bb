#pragma once

#include "db/records/trial_index.hpp"

namespace gtune {

class Connection;

/// See Store::update.
void update_index(Connection& connection, TrialIndex& index);

}  // namespace gtune
