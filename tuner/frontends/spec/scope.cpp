#include "tuner/frontends/spec/scope.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/source_code.hpp"
#include "tuner/frontends/spec/types.hpp"

namespace gtune::spec {
namespace {

Datum datum_of(const Variable& variable, const Values& values) {
  const auto given = values.find(variable.name);
  if (given == values.end()) return variable.default_value.value_or(variable.values.front());
  if (const auto* whole = std::get_if<std::int64_t>(&given->second)) return *whole;
  const auto listed = std::ranges::find(variable.values, given->second, value_of);
  return listed != variable.values.end() ? *listed : Datum{std::get<std::string>(given->second)};
}

}  // namespace

expression::Names names_in(Scope scope, const Spec& spec) {
  const auto from = [&](Scope least, const std::string& name) {
    return scope >= least && scope != Scope::kFill ? name : "";
  };
  expression::Names names{spec.axes.front(),
                          spec.axes.size() > 1 ? spec.axes[1] : "",
                          "T",
                          spec.is_t1 ? "ProblemSize" : "",
                          scope == Scope::kFill ? "i" : "",
                          from(Scope::kConfiguration, "multiprocessors"),
                          from(Scope::kLap, "lap"),
                          from(Scope::kStep, "step")};
  const auto add = [&](const std::string& name) {
    std::ranges::replace(names, name, "");
    names.push_back(name);
  };
  for (const Variable& setting : spec.settings) add(setting.name);
  for (const Variable& parameter : spec.parameters) add(from(Scope::kConfiguration, parameter.name));
  for (std::size_t i = 2; i < spec.axes.size(); ++i) add(spec.axes[i]);
  return names;
}

std::set<std::string> block_parameters(const Spec& spec) {
  const std::size_t first = slot_of_parameter(spec, 0);
  std::set<std::string> parameters;
  for (const Launch& launch : spec.program.launches) {
    for (const Expression& side : launch.block) {
      for (const std::size_t place : side.reads()) {
        if (is_parameter_slot(spec, place)) parameters.insert(spec.parameters.at(place - first).name);
      }
    }
  }
  return parameters;
}

Frame frame_of(const Spec& spec, const Workload& workload, const Config& config, int multiprocessors) {
  Frame frame{std::vector<Datum>(slot::kFirstSetting)};
  frame.values[slot::kWidth] = workload.size.width();
  frame.values[slot::kHeight] = workload.size.height();
  frame.values[slot::kType] = cpp_name_of(workload.precision);
  frame.values[slot::kProblemSize] = spec.problem_size;
  frame.values[slot::kMultiprocessors] = std::int64_t{multiprocessors};
  for (const Variable& setting : spec.settings) frame.values.push_back(datum_of(setting, workload.settings));
  for (const Variable& parameter : spec.parameters) frame.values.push_back(datum_of(parameter, config));
  for (std::size_t i = 2; i < spec.axes.size(); ++i) frame.values.emplace_back(workload.size.length_at(i));
  return frame;
}

Value value_of(const Datum& datum) {
  if (datum.is_integer()) return datum.whole();
  return datum.is_word() ? datum.word() : to_text(datum);
}

ElementType type_in(const Type& type, const Frame& frame) {
  if (const auto* fixed = std::get_if<ElementType>(&type)) return *fixed;
  return type_named(frame.values[std::get<std::size_t>(type)].word()).value();
}

std::int64_t elements_of(const Buffer& buffer, Frame& frame) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 36;
  const std::int64_t elements = buffer.size.whole(frame);
  if (elements < 1 || elements > kMostElements)
    buffer.size.refuse("'" + buffer.name + "' cannot have " + std::to_string(elements) +
                       " elements; it has 1 to 2^36");
  return elements;
}

Shape shape_of(const Buffer& buffer, const Size& size, Frame& frame) {
  const std::int64_t elements = elements_of(buffer, frame);
  if (buffer.shape.empty()) return elements == size.elements() ? size.shape() : Shape{elements};
  Shape shape;
  for (const Expression& length : buffer.shape) {
    if (shape.emplace_back(length.whole(frame)) < 1) length.refuse("each length in a shape is at least 1");
  }
  return shape;
}

std::string kernel_of(const Spec& spec, const Launch& launch, const Frame& frame) {
  const expression::Names names = names_in(Scope::kConfiguration, spec);
  std::string kernel;
  std::size_t copied = 0;
  for (const Word& word : scan(launch.kernel).code) {
    const auto name = std::ranges::find(names, word.text);
    if (name == names.end() || word.offset < launch.kernel.find('<')) continue;
    kernel += launch.kernel.substr(copied, word.offset - copied);
    kernel += gtune::to_text(value_of(frame.values[static_cast<std::size_t>(name - names.begin())]));
    copied = word.end();
  }
  return kernel + launch.kernel.substr(copied);
}

Workload first_workload(const Spec& spec) {
  Workload workload{spec.name, spec.sizes.front(), spec.precisions.front()};
  for (const Variable& setting : spec.settings)
    workload.settings[setting.name] = value_of(setting.values.front());
  return workload;
}

}  // namespace gtune::spec
