// The text that joins a family to C, MATLAB, Python and the file tool, made from its Interface.
#pragma once

#include <set>

#include "kernels/family.hpp"
#include "kernels/interface.hpp"

namespace gtune {

/// The text for each @name@ in the .in files.
using Blanks = std::map<std::string, std::string>;

Blanks glue_of(const Description& description, const Interface& interface);

/// Each line gets the prefix and a line end.
std::string prefixed(const std::string& text, std::string_view prefix);
/// An #include line for each file.
std::string includes_of(const std::vector<std::string>& files);

/// The values are not searched for blanks, so a user's text stays as it is.
std::string filled(std::string_view form, const Blanks& blanks);

enum class Language : std::uint8_t { kC, kPython };

/// Makes a user's name one that this language and the generated code allow, and that is not among `taken`. It
/// then adds the name to those.
std::string identifier_for(std::string name, Language language, std::set<std::string>& taken);

}  // namespace gtune
