#include "kernels/setting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/phrases.hpp"

namespace gtune {

void require_allowed(const Setting& setting, const Value& value) {
  if (setting.read) {
    if (std::holds_alternative<std::string>(value)) return;
    throw InputError{fmt::format("{} cannot be '{}'; it is {}", setting.name, to_text(value), setting.forms)};
  }
  if (!setting.choices.empty()) {
    if (std::holds_alternative<std::string>(value) && std::ranges::count(setting.choices, to_text(value)) > 0)
      return;
    throw not_a_choice(setting.name, to_text(value), setting.choices);
  }
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number != nullptr && *number >= setting.min && *number <= setting.max) return;
  throw InputError{fmt::format("{} cannot be '{}'; it is an integer from {} to {}", setting.name,
                               to_text(value), setting.min, setting.max)};
}

}  // namespace gtune
