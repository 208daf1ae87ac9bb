// The names under which users' files are stored. A second file that calls itself NAME is the family NAME-2.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "db/records/trial.hpp"

namespace gtune {

class Connection;

/// Families, each with the file that it was swept from.
using UserFiles = std::map<std::string, std::filesystem::path>;

std::string without_number(const std::string& family);
/// The first of NAME, NAME-2 and so on that is not taken.
std::string free_family_name(const std::string& name, const UserFiles& taken);
void rename_family(Trial& trial, const std::string& family);

UserFiles select_user_files(Connection& connection);

/// Returns the target's family name for each of the source's user files: the family with the same file, else
/// the family with the same code, else an unused name. The caller holds both transactions.
std::map<std::string, std::string> match_user_families(Connection& source, Connection& target);

}  // namespace gtune
