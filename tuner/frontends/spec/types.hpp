// The element types that a spec can name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/elements.hpp"
#include "tuner/expression/datum.hpp"

namespace gtune::spec {

/// By gtune's name, such as "i32", or by C++'s.
std::optional<ElementType> type_named(std::string_view name);
std::vector<std::string> type_names();

std::string short_name_of(ElementType type);
std::string cpp_name_of(ElementType type);

/// An integer type drops the fractional part. Throws expression::Fault if the value does not fit.
void store(const expression::Datum& value, ElementType type, std::byte* to);

}  // namespace gtune::spec
