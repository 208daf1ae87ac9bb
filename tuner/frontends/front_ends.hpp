// The front ends, each of which turns one kind of a user's files into a UserFamily.
#pragma once

#include "tuner/frontends/user_family.hpp"

namespace gtune {

/// Whether the extension shows that this is a user's file, and not the name of a family.
bool is_user_file(const std::filesystem::path& file);

/// Opens the file with the front end for its extension. Throws InputError.
std::unique_ptr<UserFamily> open_user_file(const std::filesystem::path& file);

/// A C identifier that no built-in family has, from the name of a file or a kernel.
std::string usable_family_name(std::string_view text);

}  // namespace gtune
