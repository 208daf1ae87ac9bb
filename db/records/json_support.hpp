#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>

#include "db/records/json.hpp"

// With these serializers, NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE works on any struct made of records, enums and
// optionals. Include this header instead of <nlohmann/json.hpp>, which alone would write an enum as a number.
namespace nlohmann {

template <gtune::NamedEnum Enum>
struct adl_serializer<Enum> {
  static void to_json(gtune::Json& json, Enum value) { json = gtune::name(value); }

  static void from_json(const gtune::Json& json, Enum& value) {
    const auto text = json.get<std::string>();
    const auto named = gtune::from_name<Enum>(text);
    if (!named) throw std::invalid_argument{"unknown name " + json.dump()};
    value = *named;
  }
};

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(gtune::Json& json, const std::optional<T>& value) {
    json = value ? gtune::Json(*value) : gtune::Json(nullptr);
  }

  static void from_json(const gtune::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>{json.get<T>()};
  }
};

template <>
struct adl_serializer<gtune::Value> {
  static void to_json(gtune::Json& json, const gtune::Value& value);
  static void from_json(const gtune::Json& json, gtune::Value& value);
};

}  // namespace nlohmann
