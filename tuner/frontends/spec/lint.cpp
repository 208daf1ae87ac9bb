#include "tuner/frontends/spec/lint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

/// The Frame indices that a program's launches read.
class Reads {
 public:
  explicit Reads(const Spec& spec) {
    add(spec.program.laps.times);
    for (const auto& [name, value] : spec.macros) add(value);
    for (const Buffer& buffer : spec.buffers) add(buffer.size);
    const expression::Names names = names_in(Scope::kStep, spec);
    for (const Launch& launch : spec.program.launches) {
      for (const Word& word : scan(launch.kernel).code)
        slots.insert(static_cast<std::size_t>(std::ranges::find(names, word.text) - names.begin()));
      for (const Expression& side : launch.grid) add(side);
      for (const Expression& side : launch.block) add(side);
      add(launch.shared_bytes);
      add(launch.steps.times);
      add(launch.arguments);
    }
  }

  std::set<std::size_t> slots;

 private:
  void add(const std::optional<Expression>& expression) {
    if (expression) slots.insert(expression->reads().begin(), expression->reads().end());
  }
  void add(const std::vector<Argument>& arguments) {
    for (const Argument& argument : arguments) {
      if (const auto* scalar = std::get_if<Scalar>(&argument.form)) add(scalar->value);
      if (const auto* members = std::get_if<std::vector<Argument>>(&argument.form)) add(*members);
    }
  }
};

void lint_parameters(const SpecFamily& family) {
  const Spec& spec = family.spec();
  const Reads reads{spec};
  const auto& in_source = family.program_source().file().names();
  for (std::size_t i = 0; i < spec.parameters.size(); ++i) {
    const Variable& parameter = spec.parameters[i];
    if (parameter.values.size() == 1) continue;
    if (!reads.slots.contains(slot_of_parameter(spec, i)) &&
        !family.program_source().is_compiled_in(parameter)) {
      refuse(parameter.origin,
             in_source.contains(parameter.name)
                 ? fmt::format("'{}' changes nothing, since the source declares it; list it in 'kernel' or "
                               "'arguments', or make it a macro there",
                               parameter.name)
                 : fmt::format("nothing uses '{}'{}", parameter.name,
                               nearest_hint(parameter.name, {in_source.begin(), in_source.end()})));
    }
  }
}

}  // namespace

void require_kernels_named(const SpecFamily& family) {
  const Spec& spec = family.spec();
  for (const Program* program : {&spec.program, spec.reference ? &*spec.reference : &spec.program}) {
    const ProgramSource& source =
        program == &spec.program ? family.program_source() : family.reference_program_source();
    const auto& in_source = source.file().names();
    for (const Launch& launch : program->launches) {
      const std::string qualified = launch.kernel.substr(0, launch.kernel.find_first_of("< "));
      const std::string name = qualified.substr(qualified.rfind(':') + 1);
      if (in_source.contains(name)) continue;
      refuse(launch.origin, fmt::format("{} has no kernel '{}'{}", program->source.filename().string(), name,
                                        nearest_hint(name, {in_source.begin(), in_source.end()})));
    }
  }
}

void lint(const SpecFamily& family, const std::vector<Workload>& workloads) {
  const Spec& spec = family.spec();
  if (!spec.is_t1) lint_parameters(family);
  static_cast<void>(family.key_prefix());
  for (const Workload& workload : spec.computes_answer() ? workloads : std::vector<Workload>{}) {
    const std::string refusal = family.reference_launches(workload).refusal;
    if (!refusal.empty()) {
      throw InputError{fmt::format("{}. So {} cannot give the right answer at {}", refusal,
                                   family.reference_text(), to_text(workload.size))};
    }
  }
}

}  // namespace gtune::spec
