#pragma once

#include <span>
#include <string_view>

#include "tuner/expression/datum.hpp"

namespace gtune::expression {

struct Function {
  std::string_view name;
  std::size_t fewest_arguments = 1;
  std::size_t most_arguments = 1;
  Datum (*call)(const Datum::List& arguments) = nullptr;
};

/// All the functions that an expression can call.
std::span<const Function> functions();

}  // namespace gtune::expression
