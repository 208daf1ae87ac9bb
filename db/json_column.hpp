#pragma once

#include "db/connection.hpp"
#include "db/records/json_support.hpp"

namespace gtune {

template <class Field>
void from_column(const std::string& text, Field& field) {
  try {
    Json::parse(text).get_to(field);
  } catch (const std::exception&) {
    throw DamagedRow{"a column of JSON is not as gtune writes it"};
  }
}

}  // namespace gtune
