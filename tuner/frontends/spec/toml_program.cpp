#include <fmt/core.h>

#include <algorithm>

#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/frontends/spec/toml_fields.hpp"

namespace gtune::spec {
namespace {

std::vector<std::string> launch_keys() {
  return {"kernel", "grid", "block", "shared_bytes", "arguments", "cooperative", "repeat", "swap"};
}

class ProgramReader {
 public:
  explicit ProgramReader(const Spec& spec) : spec_{spec}, names_{names_in(Scope::kStep, spec)} {}

  Program read(const Field& table) {
    const bool is_reference = !spec_.program.launches.empty();
    Program program{is_reference && !table.find("source") ? spec_.program.source : table["source"].path()};
    const std::optional<Field> chain = table.find("launches");
    if (!chain) {
      const bool inherits = spec_.program.launches.size() == 1;
      program.launches.push_back(launch(table, inherits ? &spec_.program.launches.front() : nullptr));
      return program;
    }
    for (const char* key : {"kernel", "grid", "block", "shared_bytes", "arguments", "cooperative"}) {
      if (const auto stray = table.find(key))
        stray->refuse(fmt::format("with launches, '{}' goes in each of them", key));
    }
    for (const Field& one : chain->items()) {
      one.allow(launch_keys());
      program.launches.push_back(launch(one, nullptr));
    }
    if (program.launches.empty()) chain->refuse("'launches' is empty");
    program.laps = repetition(table, Scope::kConfiguration);
    return program;
  }

 private:
  Launch launch(const Field& table, const Launch* parent) {
    const Field kernel = table["kernel"];
    Launch launch{kernel.text(), kernel.origin()};
    require_harmless(launch.kernel, launch.origin);
    const auto is_own = [&](const char* key) { return parent == nullptr || table.find(key); };
    launch.grid = is_own("grid") ? sides(table["grid"]) : parent->grid;
    launch.block = is_own("block") ? sides(table["block"]) : parent->block;
    launch.arguments = is_own("arguments") ? arguments(table["arguments"]) : parent->arguments;
    launch.steps = is_own("repeat") ? repetition(table, Scope::kLap) : parent->steps;
    if (const auto bytes = table.find("shared_bytes")) launch.shared_bytes = bytes->expression(names_);
    if (const auto flag = table.find("cooperative")) launch.is_cooperative = flag->flag();
    return launch;
  }

  std::vector<Expression> sides(const Field& field) {
    std::vector<Expression> sides;
    for (const Field& side : field.items()) sides.push_back(side.expression(names_));
    if (sides.empty() || sides.size() > 3)
      field.refuse(fmt::format("'{}' has one to three sides", field.key()));
    return sides;
  }

  std::size_t buffer_named(const Field& field) {
    const std::string name = field.text();
    std::vector<std::string> known;
    for (const Buffer& buffer : spec_.buffers) known.push_back(buffer.name);
    const auto index = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    if (index < known.size() && spec_.buffers[index].role != BufferRole::kConstant) return index;
    if (index < known.size())
      field.refuse(fmt::format("'{}' is a constant symbol, which is not passed", name));
    if (!is_identifier(name) || std::ranges::count(names_, name) > 0)
      field.refuse(fmt::format("a number needs its type, as in \"i32({:.60})\"", name));
    field.refuse(fmt::format("there is no buffer '{:.60}'{}", name, nearest_hint(name, known)));
  }

  std::vector<Argument> arguments(const Field& list) {
    std::vector<Argument> all;
    for (const Field& field : list.items()) all.push_back(argument(field));
    return all;
  }

  Argument argument(const Field& field) {
    if (field.is_array()) {
      if (field.items().empty()) field.refuse("a struct has no members");
      return {arguments(field), "a struct"};
    }
    if (!field.is_text())
      field.refuse("an argument is a buffer's name, a number such as \"i32(4)\", or a list of them");
    const std::string text = field.text();
    if (text == "nullptr") return {Pointer{}, text};
    const std::size_t open = text.find('(');
    if (open == std::string::npos || !text.ends_with(')')) return {Pointer{buffer_named(field)}, text};
    return {
        Scalar{type_called(text.substr(0, open), field, spec_), {text.substr(open), names_, field.origin()}},
        text};
  }

  Repetition repetition(const Field& table, Scope scope) {
    Repetition repetition;
    if (const auto times = table.find("repeat")) repetition.times = times->expression(names_in(scope, spec_));
    if (const auto pair = table.find("swap")) repetition.swap = swap(*pair);
    return repetition;
  }

  /// The scratch buffer comes second.
  Swap swap(const Field& field) {
    const std::vector<Field> two = field.items();
    if (two.size() != 2) field.refuse("'swap' names two buffers");
    Swap swap{buffer_named(two[0]), buffer_named(two[1])};
    const auto role = [&](std::size_t buffer) { return spec_.buffers[buffer].role; };
    if (role(swap.second) != BufferRole::kScratch) std::swap(swap.first, swap.second);
    const Buffer& first = spec_.buffers[swap.first];
    const Buffer& second = spec_.buffers[swap.second];
    if (&first == &second || second.role != BufferRole::kScratch || first.role == BufferRole::kIn)
      field.refuse("'swap' pairs a 'scratch' buffer with an 'inout', an 'out' or another 'scratch'");
    if (!first.has_shape_of(second)) field.refuse("buffers that swap need the same 'type' and 'size'");
    for (const auto& [buffer, partner] : {swap, Swap{swap.second, swap.first}}) {
      if (partners_.try_emplace(buffer, partner).first->second != partner)
        field.refuse(fmt::format("'{}' swaps with another buffer already", spec_.buffers[buffer].name));
    }
    return swap;
  }

  const Spec& spec_;
  expression::Names names_;
  std::map<std::size_t, std::size_t> partners_;
};

}  // namespace

std::vector<std::string> program_keys() {
  std::vector<std::string> keys = launch_keys();
  keys.insert(keys.end(), {"source", "launches"});
  return keys;
}

Program read_program(const Field& table, const Spec& spec) { return ProgramReader{spec}.read(table); }

Type type_called(const std::string& name, const Field& place, const Spec& spec) {
  if (const auto type = type_named(name)) return *type;
  const auto setting = std::ranges::find(spec.settings, name, &Variable::name);
  if (setting != spec.settings.end()) {
    if (!std::ranges::all_of(setting->values,
                             [](const Datum& value) { return value.is_word() && type_named(value.word()); }))
      place.refuse(fmt::format("the values of '{}' are not all element types", name));
    return slot::kFirstSetting + static_cast<std::size_t>(setting - spec.settings.begin());
  }
  if (name == "T") return std::size_t{slot::kType};
  place.refuse(fmt::format("'{:.60}' is no element type{}", name, nearest_hint(name, type_names())));
}

}  // namespace gtune::spec
