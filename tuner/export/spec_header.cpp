#include "tuner/export/spec_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tuner/export/spec_skeleton.hpp"
#include "tuner/export/winners_table.hpp"
#include "tuner/expression/to_cpp.hpp"
#include "tuner/spec/scope.hpp"
#include "tuner/spec/types.hpp"

namespace gtune {
namespace {

using expression::cpp_literal;
using spec::Datum;
using spec::Expression;

bool holds_numbers(const spec::Variable& setting) { return setting.values.front().is_whole(); }

bool is_vector_type(std::string_view word) {
  constexpr std::array kScalars{"char", "uchar", "short", "ushort", "int", "uint", "float", "double"};
  return word.size() > 1 && word.back() >= '1' && word.back() <= '4' &&
         std::ranges::count(kScalars, word.substr(0, word.size() - 1)) > 0;
}

/// A file may well be named after a keyword, or after a macro that compilers define.
std::string namespace_of(const spec::Spec& spec) {
  constexpr std::string_view kReserved =
      " and asm bool break case catch char class concept const continue delete do else enum explicit export"
      " extern false for friend goto if inline linux long mutable namespace not operator or private protected"
      " public register requires return short signed sizeof static struct this throw true try typedef"
      " typename unix unsigned using virtual void volatile while ";
  return kReserved.find(" " + spec.name + " ") == std::string_view::npos ? spec.name : spec.name + '_';
}

std::string member(std::string name, const Datum& value) {
  constexpr std::array kTaken{"size",     "grid",     "block",           "shared_bytes", "repeats", "laps",
                              "fits",     "geometry", "multiprocessors", "Element",      "Config",  "Size",
                              "Geometry", "py"};
  if (std::ranges::count(kTaken, name) > 0) name += '_';
  if (value.is_number()) {
    const char* type = !value.is_whole() ? "double" : std::in_range<int>(value.whole()) ? "int" : "long long";
    return fmt::format("  static constexpr {} {} = {};\n", type, name, to_text(value));
  }
  const std::string& word = value.word();
  if (const auto type = spec::type_named(word))
    return fmt::format("  typedef {} {};\n", spec::cpp_name_of(*type), name);
  if (is_vector_type(word))
    return fmt::format("#ifdef CUDART_VERSION\n  typedef {} {};\n#endif\n", word, name);
  return fmt::format("  static constexpr const char* {} = {};\n", name, cpp_literal(word));
}

/// One Config: a winner, or the defaults for one precision.
class Row {
 public:
  Row(const spec::SpecFamily& family, const Workload& workload, const Config& config, int multiprocessors)
      : spec_{family.spec()},
        frame_{frame_of(spec_, workload, config, multiprocessors)},
        precision_{workload.precision},
        macros_{family.program_source().definitions(frame_)},
        values_{family.program_source().values(frame_)},
        compiled_in_{family.program_source().compiled_in(frame_)} {
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      if (holds_numbers(spec_.settings[i]))
        variables_[spec::slot::kFirstSetting + i] = "gtune_size." + spec_.settings[i].name;
    }
  }

  [[nodiscard]] const spec::Definitions& macros() const { return macros_; }
  [[nodiscard]] const spec::Definitions& values() const { return values_; }
  [[nodiscard]] const spec::Definitions& compiled_in() const { return compiled_in_; }

  /// `number` is the same for rows with the same macros.
  std::string config(std::size_t row, std::size_t macros_number) {
    std::string members;
    for (std::size_t i = 0; i < spec_.parameters.size(); ++i)
      members += member(spec_.parameters[i].name, frame_.values[slot_of_parameter(spec_, i)]);
    std::string holds = "true";
    for (const spec::Rule& rule : spec_.constraints)
      holds += " &&\n           py::truth(" + cpp(rule.test) + ")";
    std::string geometries;
    for (const spec::Launch& launch : spec_.program.launches) {
      geometries += fmt::format(
          "    if (gtune_launch-- == 0)\n      return {{{},\n              {},\n              "
          "static_cast<std::size_t>({}), {}}};\n",
          sides(launch.grid), sides(launch.block), whole(launch.shared_bytes, 0),
          whole(launch.steps.times, 1));
    }
    return fmt::format(R"(template <>
struct Config<{0}> : Launches<Config<{0}>> {{
  using Launches::Launches;
  typedef {1} Element;
{2}
  static constexpr int gtune_row = {0}, gtune_macros = {3};
  static double settings_apart(const Size& gtune_size) {{ return (void)gtune_size, {4}; }}
  static bool holds_for(const Size& gtune_size, int gtune_multiprocessors) {{
    (void)gtune_size, (void)gtune_multiprocessors;
    return {5};
  }}
  static long long laps_for(const Size& gtune_size, int gtune_multiprocessors) {{
    return (void)gtune_size, (void)gtune_multiprocessors, {6};
  }}
  static Geometry geometry_for(const Size& gtune_size, int gtune_multiprocessors, int gtune_launch, long long gtune_step, long long gtune_lap) {{
    (void)gtune_size, (void)gtune_multiprocessors, (void)gtune_step, (void)gtune_lap;
{7}    return Geometry();
  }}
}};

)",
                       row, spec::cpp_name_of(precision_), members, macros_number, settings_apart(), holds,
                       whole(spec_.program.laps.times, 1), geometries);
  }

 private:
  std::string cpp(const Expression& expression) { return to_cpp(expression, frame_, variables_); }

  std::string whole(const std::optional<Expression>& expression, int absent) {
    return expression ? "py::whole(" + cpp(*expression) + ")" : std::to_string(absent);
  }

  std::string sides(const std::vector<Expression>& lengths) {
    std::vector<std::string> all(3, "1");
    for (std::size_t i = 0; i < lengths.size(); ++i)
      all[i] = "gtune::" + namespace_of(spec_) + "::side(" + cpp(lengths[i]) + ")";
    return fmt::format("{{{}}}", fmt::join(all, ", "));
  }

  /// In octaves; a word that differs counts as many.
  [[nodiscard]] std::string settings_apart() const {
    std::string sum = "0";
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      const Datum& own = frame_.values[spec::slot::kFirstSetting + i];
      const std::string& name = spec_.settings[i].name;
      sum += own.is_whole()
                 ? fmt::format(" + std::fabs(std::log2((std::fabs(1.0 * gtune_size.{}) + 1) / ({} + 1.0)))",
                               name, std::abs(own.number()))
                 : fmt::format(" + (std::strcmp(gtune_size.{}, {}) != 0 ? 64 : 0)", name,
                               cpp_literal(own.word()));
    }
    return sum;
  }

  const spec::Spec& spec_;
  spec::Frame frame_;
  Precision precision_;
  spec::Definitions macros_;
  spec::Definitions values_;
  spec::Definitions compiled_in_;
  std::map<std::size_t, std::string> variables_{{spec::slot::kWidth, "gtune_size.width"},
                                                {spec::slot::kHeight, "gtune_size.height"},
                                                {spec::slot::kMultiprocessors, "gtune_multiprocessors"},
                                                {spec::slot::kStep, "gtune_step"},
                                                {spec::slot::kLap, "gtune_lap"}};
};

/// That of the spec's first workload on the card that was tuned last, or else the latest.
std::size_t usual_row(const spec::Spec& spec, const std::vector<Winner>& winners) {
  const Workload first = first_workload(spec);
  const auto usual = std::ranges::max_element(winners, {}, [&](const Winner& winner) {
    return std::tuple{winner.trial.workload == first, winner.trial.workload.precision == first.precision,
                      winner.trial.measured_at};
  });
  return static_cast<std::size_t>(usual - winners.begin());
}

std::string macros_of(const spec::SpecFamily& family, const std::vector<Row>& rows,
                      const std::string& prefix) {
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += fmt::format("#{} {}_WINNER == {}\n", row == 0 ? "if" : "elif", prefix, row);
    for (const auto& [name, value] : rows[row].values())
      text += fmt::format("#define {}_{} {}\n", prefix, name, value);
  }
  text += "#endif\n";
  const spec::KernelFile& file = family.program_source().file();
  for (const auto& [name, value] : rows.front().macros()) {
    // A macro would break the line in which the source sets it.
    if (file.assignment_of(name)) continue;
    text += fmt::format("#undef {}\n", name);
    // nvcc expands no macro in a pragma.
    if (file.unrolls_by(name)) text += fmt::format("constexpr int {0} = {1}_{0};\n", name, prefix);
    text += fmt::format("#define {0} {1}_{0}\n", name, prefix);
  }
  return text;
}

}  // namespace

std::string spec_header(const spec::SpecFamily& family, const std::vector<Winner>& winners) {
  const spec::Spec& spec = family.spec();
  const std::size_t chosen = usual_row(spec, winners);
  std::vector<Row> rows;
  for (const auto& [device, trial] : winners)
    rows.emplace_back(family, trial.workload, trial.config, device.processors);
  for (const Precision precision : spec.precisions) {
    Workload workload = first_workload(spec);
    workload.precision = precision;
    rows.emplace_back(family, workload, family.baseline(winners[chosen].device),
                      winners[chosen].device.processors);
  }

  std::map<std::string, std::string> parts;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto first_alike = std::ranges::find(rows, rows[row].compiled_in(), &Row::compiled_in);
    parts["configs"] += rows[row].config(row, static_cast<std::size_t>(first_alike - rows.begin()));
    parts["considering"] += fmt::format("  consider_row<Element, {}>(size, card, best, least);\n", row);
    parts["calling"] += fmt::format(
        "    case {0}:\n      return call_row<{0}>(Usable<Element, {0}>(), size, card, body), true;\n", row);
  }
  for (const auto& [name, value] : rows.front().values()) {
    parts["hide"] += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    parts["restore"] += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  for (const spec::Variable& setting : spec.settings) {
    const char* type = holds_numbers(setting) ? "long long" : "const char*";
    const Datum& first = setting.values.front();
    parts["members"] += fmt::format("  {} {};\n", type, setting.name);
    parts["parameters"] += fmt::format(", {} gtune_{} = {}", type, setting.name,
                                       first.is_whole() ? to_text(first) : cpp_literal(first.word()));
    parts["initialisers"] += fmt::format(", {0}(gtune_{0})", setting.name);
  }

  const std::string prefix = expression::macro_name(spec.name);
  using fmt::arg;
  return fmt::format(
      kSpecSkeleton, arg("family", spec.name), arg("namespace", namespace_of(spec)),
      arg("version", GTUNE_VERSION), arg("prefix", prefix), arg("chosen", chosen),
      arg("hide_macros", parts["hide"]), arg("restore_macros", parts["restore"]),
      arg("table", winners_table(winners)), arg("setting_members", parts["members"]),
      arg("setting_parameters", parts["parameters"]), arg("setting_initialisers", parts["initialisers"]),
      arg("python", expression::cpp_functions()), arg("launches", spec.program.launches.size()),
      arg("configs", parts["configs"]), arg("considering", parts["considering"]),
      arg("calling", parts["calling"]), arg("macros", macros_of(family, rows, prefix)));
}

}  // namespace gtune
