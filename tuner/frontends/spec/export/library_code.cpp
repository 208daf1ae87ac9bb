#include "tuner/frontends/spec/export/library_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/expression/to_cpp.hpp"
#include "tuner/frontends/spec/argument_layout.hpp"
#include "tuner/frontends/spec/export/export.hpp"
#include "tuner/frontends/spec/export/row.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/types.hpp"

namespace gtune::spec {
namespace {

using Slots = std::set<std::size_t>;

/// The namespace of the rows. A user's name could be one that the library has.
constexpr const char* kRowsSpace = "tuned";

constexpr std::string_view kProblemSkeleton =
    R"(// The buffers of {family} at any size. Written by gtune {version}.
#pragma once

#include "glue/rows.h"
#include "kernels/library/launch_problem.hpp"

namespace gtune::library {{

namespace py = tuned::py;

template <class... Constants>
LaunchProblem<tuned::Size> problem_of(const tuned::Size& gtune_size, gtune_pixel pixel, const Constants&... constants) {{
  [[maybe_unused]] const std::tuple<const Constants&...> given{{constants...}};
{cases}  throw Error{{GTUNE_INVALID_ARGUMENT, "the library was not exported for these settings"}};
}}

}}  // namespace gtune::library
)";

constexpr std::string_view kGpuSkeleton =
    R"(// The launches of {family}, for each winner and for the defaults. Written by gtune {version}.
#include "kernels/library/launch_engine.hpp"
// The rows ask for the GPU only if CUDA's header came first.
#include "glue/problem.hpp"
#include "gtune_{family}.h"

namespace gtune::library {{
namespace {{

{modules}
{schedules}}}  // namespace

template <class Size, class Problem>
std::unique_ptr<Engine> on_gpu(const Size& size, const Problem& problem) {{
  require_gpu();
  int row = -1;
{choices}  const auto engine = [&](const std::vector<ModuleImage>& images, auto schedule, const char* choice) {{
    return std::make_unique<LaunchEngine>(images, problem, size.batch,
                                          [&](Schedule& launches) {{ schedule(problem.size, launches); }}, choice);
  }};
{engines}  throw Error{{GTUNE_INVALID_ARGUMENT,
              std::string{{"no configuration of {family} is known to be right at"}}{size_text} +
                  " with these settings; {limits}"}};
}}

template std::unique_ptr<Engine> on_gpu(const gtune_{family}_size&, const LaunchProblem<tuned::Size>&);

}}  // namespace gtune::library
)";

constexpr std::string_view kScheduleSkeleton =
    R"(void schedule_{row}(const tuned::Size& gtune_size, Schedule& schedule) {{
  const tuned::Config<{row}> config{{gtune_size}};
  [[maybe_unused]] const int gtune_multiprocessors = config.multiprocessors;
{buffers}  for (long long gtune_lap = 0; schedule.goes_on(gtune_lap, config.laps()); ++gtune_lap) {{
{launches}{swap}  }}
}}

)";

constexpr std::string_view kLaunchSkeleton =
    R"(    for (long long gtune_step = 0; schedule.goes_on(gtune_step, config.repeats({launch}, gtune_lap)); ++gtune_step) {{
      schedule.launch({kernel}, config.geometry({launch}, gtune_step, gtune_lap), {is_cooperative});
{arguments}{swap}    }}
)";

std::string type_code(ElementType type) {
  std::string name = short_name_of(type);
  if (type == ElementType::kBool) return "ElementType::kBool";
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return "ElementType::k" + name;
}

std::string pixel_code(ElementType type) { return expression::macro_name(short_name_of(type)); }

std::string optional_code(const std::optional<std::size_t>& position) {
  return position ? std::to_string(*position) : "std::nullopt";
}

std::string swap_code(const Repetition& repetition, std::string_view indent) {
  return repetition.swap ? fmt::format("{}schedule.swap({}, {});\n", indent, repetition.swap->first,
                                       repetition.swap->second)
                         : "";
}

/// The places in a Frame that the launches read when they run.
Slots read_at_launch(const Spec& spec) {
  Slots slots;
  const auto note = [&](const std::optional<Expression>& expression) {
    if (expression) slots.insert(expression->reads().begin(), expression->reads().end());
  };
  note(spec.program.laps.times);
  for (const Launch& launch : spec.program.launches) {
    std::ranges::for_each(launch.grid, note);
    std::ranges::for_each(launch.block, note);
    note(launch.shared_bytes);
    note(launch.steps.times);
    for (const Argument& argument : launch.arguments) {
      for (const Argument* leaf : leaves_of(argument)) {
        if (const auto* scalar = std::get_if<Scalar>(&leaf->form)) note(scalar->value);
      }
    }
  }
  return slots;
}

bool is_template_argument(const Spec& spec, std::size_t slot) {
  const std::string name = names_in(Scope::kConfiguration, spec).at(slot);
  return std::ranges::any_of(spec.program.launches, [&](const Launch& launch) {
    return std::ranges::any_of(scan(launch.kernel).code, [&](const Word& word) {
      return word.text == name && word.offset > launch.kernel.find('<');
    });
  });
}

/// The axes and settings for which a row holds only at its own value. Those are the strings, the template
/// arguments, and the names that no launch reads, since the kernel then cannot know that they changed.
Slots fixed_slots(const Spec& spec) {
  const Slots read = read_at_launch(spec);
  Slots fixed;
  const auto consider = [&](std::size_t slot, bool is_string) {
    if (is_string || !read.contains(slot) || is_template_argument(spec, slot)) fixed.insert(slot);
  };
  for (std::size_t i = 0; i < spec.axes.size(); ++i) consider(slot_of_axis(spec, i), false);
  for (std::size_t i = 0; i < spec.settings.size(); ++i)
    consider(slot::kFirstSetting + i, !holds_numbers(spec.settings[i]));
  if (is_template_argument(spec, slot::kMultiprocessors)) fixed.insert(slot::kMultiprocessors);
  return fixed;
}

/// The spec's own workloads, without those that differ only in what reaches the kernel at launch.
std::vector<Workload> default_workloads(const Spec& spec, Slots compiled) {
  constexpr std::size_t kMostWorkloads = 256;
  for (const auto& [name, value] : spec.macros) compiled.insert(value.reads().begin(), value.reads().end());
  std::vector<Workload> workloads;
  for (const ElementType precision : spec.precisions) {
    for (const Size& size : spec.sizes)
      workloads.push_back({spec.name, size, precision, 1, first_workload(spec).settings});
  }
  for (std::size_t i = 0; i < spec.settings.size(); ++i) {
    const Variable& setting = spec.settings[i];
    if (!compiled.contains(slot::kFirstSetting + i)) continue;
    if (workloads.size() * setting.values.size() > kMostWorkloads) {
      refuse(setting.origin,
             fmt::format("each value of '{}' needs a module of its own, and a library holds at most {}; "
                         "list fewer values",
                         setting.name, kMostWorkloads));
    }
    for (Workload workload : std::exchange(workloads, {})) {
      for (const Datum& value : setting.values) {
        workload.settings[setting.name] = value_of(value);
        workloads.push_back(workload);
      }
    }
  }
  return workloads;
}

class LibraryCode {
 public:
  LibraryCode(const SpecFamily& family, const std::vector<Winner>& winners, std::vector<SizeCheck> checks)
      : family_{family}, spec_{family.spec()}, winners_{winners}, checks_{std::move(checks)} {
    for (const Winner& winner : winners)
      std::ranges::copy(winner.trial.verification.sizes, std::back_inserter(checks_));
    for (const auto& [device, trial] : winners) {
      add(row_for(trial.workload, trial.config, device.processors),
          fmt::format("the winner of {} on {}", gtune::to_text(trial.workload.size), device.name));
    }
    std::set<std::string> seen;
    std::string refusal;
    for (const Workload& workload : default_workloads(spec_, fixed_)) {
      Row row = row_for(workload, family.defaults(), winners.empty() ? 1 : winners.front().device.processors);
      add_case(row);
      // A source need not even compile where a constraint does not hold.
      refusal = family.launches(workload, family.defaults(), {}).refusal;
      if (refusal.empty() && seen.insert(type_code(row.precision()) + row.where_right()).second)
        add(std::move(row), "the default configuration");
    }
    if (rows_.empty()) throw InputError{refusal};
  }

  void add_to(Interface& interface) {
    std::string modules;
    for (std::size_t number = 0; number < modules_.size(); ++number)
      modules += fmt::format("#include <module_{}.inc>\n", number);
    std::string choices;
    for (const ElementType precision : spec_.precisions) {
      choices += fmt::format("  if (size.pixel == {}) row = tuned::choose<{}>(problem.size);\n",
                             pixel_code(precision), cpp_name_of(precision));
    }
    std::string size_text;
    for (const std::string& axis : spec_.axes)
      size_text += fmt::format(" +\n                  \" {0}=\" + std::to_string(problem.size.{0})", axis);
    using fmt::arg;
    interface.files["src/glue/rows.h"] = header_text(family_, kRowsSpace, rows_, winners_, std::nullopt);
    interface.files["src/glue/problem.hpp"] = fmt::format(
        kProblemSkeleton, arg("family", spec_.name), arg("version", GTUNE_VERSION), arg("cases", cases_));
    interface.files["src/glue/gpu.cpp"] =
        fmt::format(kGpuSkeleton, arg("family", spec_.name), arg("version", GTUNE_VERSION),
                    arg("modules", modules), arg("schedules", schedules_), arg("choices", choices),
                    arg("engines", engines_), arg("size_text", size_text), arg("limits", limits_text()));
    interface.includes = {"glue/problem.hpp"};
    interface.problem_type = "LaunchProblem<tuned::Size>";
    add_modules(interface, modules_);
  }

 private:
  [[nodiscard]] Row row_for(const Workload& workload, const Config& config, int multiprocessors) const {
    Row row{family_, kRowsSpace, workload, config, multiprocessors, checks_};
    for (const std::size_t slot : fixed_) row.fix(slot);
    return row;
  }

  [[nodiscard]] std::string limits_text() const {
    const expression::Names names = names_in(Scope::kConfiguration, spec_);
    std::vector<std::string> fixed;
    for (const std::size_t slot : fixed_) fixed.push_back(names.at(slot));
    if (fixed.empty()) return "see the spec's constraints";
    return fmt::format("see the spec's constraints, and keep {} to the values that were listed or tuned",
                       fmt::join(fixed, " and "));
  }

  std::string buffer_code(Row& row, const Buffer& buffer) const {
    const bool has_shape = buffer.role != BufferRole::kScratch && is_shaped(spec_, buffer);
    std::vector<std::string> lengths;
    for (const Expression& length : has_shape ? buffer.shape : std::vector{buffer.size})
      lengths.push_back("py::whole(" + row.cpp(length) + ")");
    for (const std::string& axis : lengths.empty() ? spec_.axes : std::vector<std::string>{})
      lengths.push_back("gtune_size." + axis);
    return fmt::format("checked_buffer({{{}, {}, {}, {}, {{{}}}, {}}})", expression::cpp_literal(buffer.name),
                       buffer.is_input(), buffer.is_output(), type_code(type_in(buffer.type, row.frame())),
                       fmt::join(lengths, ", "), !has_shape);
  }

  /// The buffers depend on the precision and on the strings among the settings, but on no configuration.
  void add_case(Row& row) {
    std::string condition = "pixel == " + pixel_code(row.precision());
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      if (!holds_numbers(spec_.settings[i])) condition += " && " + row.has_own_value(slot::kFirstSetting + i);
    }
    if (!conditions_.insert(condition).second) return;
    std::vector<std::string> buffers;
    std::vector<std::string> constants;
    for (const Buffer& buffer : spec_.buffers) {
      if (buffer.is_input() || buffer.is_output()) buffers.push_back(buffer_code(row, buffer));
      if (buffer.role == BufferRole::kConstant)
        constants.push_back(
            fmt::format("constant_of(std::get<{}>(given), {})", constants.size(), buffer_code(row, buffer)));
    }
    cases_ += fmt::format(
        "  if ({}) {{\n    return {{gtune_size,\n            {{{}}},\n            {{{}}}}};\n  }}\n",
        condition, fmt::join(buffers, ",\n             "), fmt::join(constants, ",\n             "));
  }

  static std::string argument_code(Row& row, const Argument& argument, const std::string& layout_id) {
    std::vector<std::string> leaves;
    for (const Argument* leaf : leaves_of(argument)) {
      const auto* scalar = std::get_if<Scalar>(&leaf->form);
      leaves.push_back(
          scalar != nullptr
              ? fmt::format("Leaf::number({}, {})", type_code(type_in(scalar->type, row.frame())),
                            row.cpp(scalar->value))
              : fmt::format("Leaf::pointer({})", optional_code(std::get<Pointer>(leaf->form).buffer)));
    }
    const bool is_struct = std::holds_alternative<std::vector<Argument>>(argument.form);
    const ArgumentLayout layout = layout_by_c_rules(argument, row.frame());
    return fmt::format("      schedule.pass({}, {{{{{}}}, {}}}, {{{}}});\n",
                       is_struct ? fmt::format("\"{}{}\"", kLayoutPrefix, layout_id) : "nullptr",
                       fmt::join(layout.offsets, ", "), layout.bytes, fmt::join(leaves, ", "));
  }

  std::string schedule_code(Row& row, const Source& source) const {
    using fmt::arg;
    std::string buffers;
    for (const Buffer& buffer : spec_.buffers) {
      if (buffer.role == BufferRole::kScratch) {
        buffers += fmt::format("  schedule.add_scratch({}, {}, {});\n", buffer_code(row, buffer),
                               buffer.is_zeroed, optional_code(buffer.copy_of));
      } else {
        buffers += buffer.role == BufferRole::kConstant ? "  schedule.add_constant();\n"
                                                        : "  schedule.add_callers();\n";
      }
    }
    std::string launches;
    for (std::size_t number = 0; number < spec_.program.launches.size(); ++number) {
      const Launch& launch = spec_.program.launches[number];
      std::string arguments;
      for (std::size_t i = 0; i < launch.arguments.size(); ++i)
        arguments += argument_code(row, launch.arguments[i], layout_name(number, i));
      const auto kernel = std::ranges::find(source.kernels, kernel_of(spec_, launch, row.frame()));
      launches +=
          fmt::format(kLaunchSkeleton, arg("launch", number), arg("kernel", kernel - source.kernels.begin()),
                      arg("is_cooperative", launch.is_cooperative), arg("arguments", arguments),
                      arg("swap", swap_code(launch.steps, "      ")));
    }
    return fmt::format(kScheduleSkeleton, arg("row", rows_.size()), arg("buffers", buffers),
                       arg("launches", launches), arg("swap", swap_code(spec_.program.laps, "    ")));
  }

  void add(Row row, const std::string& choice) {
    const Source source = family_.program_source().source(row.frame());
    for (const Buffer& buffer : spec_.buffers) {
      if (buffer.role == BufferRole::kConstant && std::ranges::count(source.symbols, buffer.name) == 0)
        refuse(buffer.origin,
               fmt::format("the source has no variable '{}', so a library could not fill it", buffer.name));
    }
    // The text names the kernels too, in the checks of their signatures.
    const auto module = std::ranges::find(modules_, source.text, &Source::text) - modules_.begin();
    if (module == std::ssize(modules_)) modules_.push_back(source);
    schedules_ += schedule_code(row, source);
    engines_ += fmt::format("  if (row == {0}) return engine(module_{1}(), schedule_{0}, {2});\n",
                            rows_.size(), module, expression::cpp_literal(choice));
    rows_.push_back(std::move(row));
  }

  const SpecFamily& family_;
  const Spec& spec_;
  const std::vector<Winner>& winners_;
  std::vector<SizeCheck> checks_;
  Slots fixed_ = fixed_slots(spec_);
  std::vector<Row> rows_;
  std::vector<Source> modules_;
  std::set<std::string> conditions_;
  std::string cases_;
  std::string schedules_;
  std::string engines_;
};

}  // namespace

bool agree_in_fixed_values(const Spec& spec, const Workload& a, const Workload& b) {
  const Frame first = frame_of(spec, a);
  const Frame second = frame_of(spec, b);
  return std::ranges::all_of(fixed_slots(spec), [&](std::size_t slot) {
    return value_of(first.values[slot]) == value_of(second.values[slot]);
  });
}

void require_known_to_kernel(const Spec& spec, const Workload& workload) {
  const Frame frame = frame_of(spec, workload);
  const Slots read = read_at_launch(spec);
  const auto require_listed = [&](const std::string& name, std::size_t slot, bool is_listed) {
    const auto reads_it = [&](const auto& macro) {
      return std::ranges::count(macro.second.reads(), slot) > 0;
    };
    if (is_listed || read.contains(slot) || is_template_argument(spec, slot) ||
        std::ranges::any_of(spec.macros, reads_it))
      return;
    refuse(spec.file.string(), fmt::format("no launch reads '{}', so the kernel cannot know that it is {}; "
                                           "only the values that the spec lists work",
                                           name, to_text(frame.values[slot])));
  };
  for (std::size_t i = 0; i < spec.axes.size(); ++i) {
    const auto has_length = [&](const Size& size) { return size.length_at(i) == workload.size.length_at(i); };
    require_listed(spec.axes[i], slot_of_axis(spec, i), std::ranges::any_of(spec.sizes, has_length));
  }
  for (std::size_t i = 0; i < spec.settings.size(); ++i) {
    const std::size_t slot = slot::kFirstSetting + i;
    const Variable& setting = spec.settings[i];
    require_listed(setting.name, slot,
                   std::ranges::count(setting.values, value_of(frame.values[slot]), value_of) > 0);
  }
}

bool is_shaped(const Spec& spec, const Buffer& buffer) {
  return !buffer.shape.empty() || buffer.size.text() == fmt::format("{}", fmt::join(spec.axes, " * "));
}

void add_library_code(Interface& interface, const SpecFamily& family, const std::vector<Winner>& winners,
                      std::vector<SizeCheck> checks) {
  LibraryCode{family, winners, std::move(checks)}.add_to(interface);
}

}  // namespace gtune::spec
