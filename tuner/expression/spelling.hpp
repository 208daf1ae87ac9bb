// The names that a user writes: identifiers and element types.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/element_type.hpp"

namespace gtune {

/// "; the nearest is 'NAME'", or nothing if there are no names.
std::string nearest_hint(std::string_view unknown, const std::vector<std::string>& names);

bool is_identifier(std::string_view text);

/// By gtune's name, such as "i32", or by C++'s.
std::optional<ElementType> type_named(std::string_view name);
std::vector<std::string> type_names();

std::string short_name_of(ElementType type);
std::string cpp_name_of(ElementType type);

}  // namespace gtune
