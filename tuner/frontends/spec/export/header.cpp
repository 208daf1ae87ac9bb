#include "tuner/frontends/spec/export/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "common/hash.hpp"
#include "common/shell.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/export/winners_table.hpp"
#include "tuner/expression/to_cpp.hpp"
#include "tuner/frontends/spec/export/header_skeleton.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/types.hpp"
#include "tuner/sweep/size_rule.hpp"

namespace gtune::spec {
namespace {

using expression::cpp_literal;

bool holds_numbers(const Variable& setting) { return setting.values.front().is_integer(); }

bool is_vector_type(std::string_view word) {
  constexpr std::array kScalars{"char", "uchar", "short", "ushort", "int", "uint", "float", "double"};
  return word.size() > 1 && word.back() >= '1' && word.back() <= '4' &&
         std::ranges::count(kScalars, word.substr(0, word.size() - 1)) > 0;
}

/// A file may well be named after a keyword, or after a macro that compilers define.
std::string namespace_of(const Spec& spec) {
  constexpr std::string_view kReserved =
      " and asm bool break case catch char class concept const continue delete do else enum explicit export"
      " extern false for friend goto if inline linux long mutable namespace not operator or private protected"
      " public register requires return short signed sizeof static struct this throw true try typedef"
      " typename unix unsigned using virtual void volatile while ";
  return kReserved.find(" " + spec.name + " ") == std::string_view::npos ? spec.name : spec.name + '_';
}

std::string version_tag_of(const SpecFamily& family) {
  return hash_text(family.name() + family.code_hash()).substr(0, 8);
}

std::string member_for(std::string name, const Datum& value) {
  constexpr std::array kTaken{"size",     "grid",     "block",           "shared_bytes", "repeats", "laps",
                              "fits",     "geometry", "multiprocessors", "Element",      "Config",  "Size",
                              "Geometry", "py",       "is_right_for"};
  if (std::ranges::count(kTaken, name) > 0) name += '_';
  if (value.is_number()) {
    const char* type = !value.is_integer()                 ? "double"
                       : std::in_range<int>(value.whole()) ? "int"
                                                           : "long long";
    return fmt::format("  static constexpr {} {} = {};\n", type, name, to_text(value));
  }
  const std::string& word = value.word();
  if (const auto type = type_named(word)) return fmt::format("  typedef {} {};\n", cpp_name_of(*type), name);
  if (is_vector_type(word))
    return fmt::format("#ifdef CUDART_VERSION\n  typedef {} {};\n#endif\n", word, name);
  return fmt::format("  static constexpr const char* {} = {};\n", name, cpp_literal(word));
}

/// One Config: a winner, or the defaults for one precision.
class Row {
 public:
  Row(const SpecFamily& family, const Workload& workload, const Config& config, int multiprocessors,
      const std::vector<SizeCheck>& checks)
      : spec_{family.spec()},
        scope_{fmt::format("gtune::{}::spec_{}::", namespace_of(spec_), version_tag_of(family))},
        kernel_{kernel_part(config)},
        sizes_{size_rule_of(family, checks, kernel_, workload.precision)},
        frame_{frame_of(spec_, workload, config, multiprocessors)},
        precision_{workload.precision},
        macros_{family.program_source().definitions(frame_)},
        values_{family.program_source().values(frame_)},
        compiled_in_{family.program_source().compiled_in(frame_)} {
    compiled_in_.merge(family.program_source().read_from_header(frame_));
    for (std::size_t i = 0; i < spec_.axes.size(); ++i)
      variables_[slot_of_axis(spec_, i)] = "gtune_size." + spec_.axes[i];
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      if (holds_numbers(spec_.settings[i]))
        variables_[slot::kFirstSetting + i] = "gtune_size." + spec_.settings[i].name;
    }
  }

  [[nodiscard]] const Config& kernel() const { return kernel_; }
  [[nodiscard]] ElementType precision() const { return precision_; }
  [[nodiscard]] const SizeRule& sizes() const { return sizes_; }
  [[nodiscard]] const Definitions& macros() const { return macros_; }
  [[nodiscard]] const Definitions& values() const { return values_; }
  [[nodiscard]] const Definitions& compiled_in() const { return compiled_in_; }

  /// `number` is the same for rows with the same macros.
  std::string config(std::size_t row, std::size_t macros_number) {
    std::string members;
    for (std::size_t i = 0; i < spec_.parameters.size(); ++i)
      members += member_for(spec_.parameters[i].name, frame_.values[slot_of_parameter(spec_, i)]);
    std::string holds = "true";
    for (const Rule& rule : spec_.constraints) holds += " &&\n           py::truth(" + cpp(rule.test) + ")";
    std::string geometries;
    for (const Launch& launch : spec_.program.launches) {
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
  static double size_apart(const Size& gtune_size) {{ return {9}; }}
  static bool holds_for(const Size& gtune_size, int gtune_multiprocessors) {{
    (void)gtune_size, (void)gtune_multiprocessors;
    return {5};
  }}
  static bool is_right_for(const Size& gtune_size, int gtune_multiprocessors) {{
    return (void)gtune_size, (void)gtune_multiprocessors, {8};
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
                       row, cpp_name_of(precision_), members, macros_number, settings_apart(), holds,
                       whole(spec_.program.laps.times, 1), geometries, where_right(), size_apart());
  }

 private:
  std::string cpp(const Expression& expression) { return to_cpp(expression, frame_, variables_); }

  std::string whole(const std::optional<Expression>& expression, int absent) {
    return expression ? "py::whole(" + cpp(*expression) + ")" : std::to_string(absent);
  }

  std::string sides(const std::vector<Expression>& lengths) {
    std::vector<std::string> all(3, "1");
    for (std::size_t i = 0; i < lengths.size(); ++i) all[i] = scope_ + "side(" + cpp(lengths[i]) + ")";
    return fmt::format("{{{}}}", fmt::join(all, ", "));
  }

  /// The sizes that its checks allow. Its macros, and the words among its settings, are fixed here, so they
  /// must also be what the size at hand would give.
  std::string where_right() {
    std::string condition = "(" + sizes_.cpp("gtune_size") + ")";
    if (const Size size = spec_.sizes.front(); spec_.is_t1 && size != Size{1, 1})
      condition +=
          fmt::format(" && gtune_size.width == {} && gtune_size.height == {}", size.width(), size.height());
    std::set<std::size_t> fixed;
    const auto note_reads = [&](const Expression& expression) {
      fixed.insert(expression.reads().begin(), expression.reads().end());
    };
    for (const auto& [name, expression] : spec_.macros) {
      note_reads(expression);
      const auto varies = [&](std::size_t slot) { return variables_.contains(slot); };
      if (std::ranges::none_of(expression.reads(), varies)) continue;
      if (const Datum value = expression(frame_); value.is_integer()) {
        condition += fmt::format(" && py::whole({}) == {}", cpp(expression), value.whole());
        continue;
      }
      for (const std::size_t slot : expression.reads() | std::views::filter(varies))
        condition += fmt::format(" && {} == {}", variables_.at(slot), frame_.values[slot].whole());
    }
    for (const Launch& launch : spec_.program.launches) {
      std::ranges::for_each(launch.grid, note_reads);
      std::ranges::for_each(launch.block, note_reads);
      if (launch.shared_bytes) note_reads(*launch.shared_bytes);
    }
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      const std::size_t slot = slot::kFirstSetting + i;
      if (!holds_numbers(spec_.settings[i]) && fixed.contains(slot))
        condition += fmt::format(" && std::strcmp(gtune_size.{}, {}) == 0", spec_.settings[i].name,
                                 cpp_literal(frame_.values[slot].word()));
    }
    return condition;
  }

  /// In octaves; a word that differs counts as many.
  [[nodiscard]] std::string settings_apart() const {
    std::string sum = "0";
    for (std::size_t i = 0; i < spec_.settings.size(); ++i) {
      const Datum& own = frame_.values[slot::kFirstSetting + i];
      const std::string& name = spec_.settings[i].name;
      sum += own.is_integer()
                 ? fmt::format(" + std::fabs(std::log2((std::fabs(1.0 * gtune_size.{}) + 1) / ({} + 1.0)))",
                               name, std::abs(own.number()))
                 : fmt::format(" + (std::strcmp(gtune_size.{}, {}) != 0 ? 64 : 0)", name,
                               cpp_literal(own.word()));
    }
    return sum;
  }

  /// In octaves.
  [[nodiscard]] std::string size_apart() const {
    std::vector<std::string> terms;
    for (std::size_t i = 0; i < spec_.axes.size(); ++i)
      terms.push_back(fmt::format("std::fabs(std::log2({}.0 / gtune_size.{}))",
                                  frame_.values[slot_of_axis(spec_, i)].whole(), spec_.axes[i]));
    return fmt::format("{}", fmt::join(terms, " + "));
  }

  const Spec& spec_;
  std::string scope_;
  Config kernel_;
  SizeRule sizes_;
  Frame frame_;
  ElementType precision_;
  Definitions macros_;
  Definitions values_;
  Definitions compiled_in_;
  std::map<std::size_t, std::string> variables_{{slot::kMultiprocessors, "gtune_multiprocessors"},
                                                {slot::kStep, "gtune_step"},
                                                {slot::kLap, "gtune_lap"}};
};

/// The winners' rows, beginning with that of the spec's first workload on the GPU that was tuned last.
std::vector<std::size_t> by_preference(const Spec& spec, const std::vector<Winner>& winners) {
  std::vector<std::size_t> rows(winners.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) {
    const Trial& trial = winners[row].trial;
    Workload first = first_workload(spec);
    first.family = trial.workload.family;
    return std::tuple{trial.workload == first, trial.workload.precision == first.precision,
                      trial.measured_at};
  });
  return rows;
}

std::string parameters_of(Config kernel) {
  kernel.erase("variant");
  return to_text(kernel);
}

/// A macro cannot know the size at which the program will run. So the macros never come from a winner that
/// fails where the defaults, which the program had until now, do not.
std::size_t row_for_macros(const std::vector<Row>& rows, const std::vector<std::size_t>& preferred,
                           const std::string& prefix, std::vector<std::string>& notes) {
  if (preferred.empty()) return 0;
  const Row& first = rows[preferred.front()];
  const auto defaults =
      std::ranges::find(rows | std::views::drop(preferred.size()), first.precision(), &Row::precision);
  const auto is_safe = [&](std::size_t row) {
    return rows[row].precision() == first.precision() &&
           std::ranges::none_of(rows[row].sizes().failures(),
                                [&](const Workload& failure) { return defaults->sizes().admits(failure); });
  };
  if (defaults == rows.end() || is_safe(preferred.front())) return preferred.front();
  const auto safe = std::ranges::find_if(preferred, is_safe);
  const std::size_t row = safe != preferred.end() ? *safe : static_cast<std::size_t>(defaults - rows.begin());
  notes.push_back(
      fmt::format("The winner {} is right only if {}, so the macros and Tuned have {}. If your program has "
                  "no other sizes, say so under [constraints], or define {}_WINNER as {}.",
                  parameters_of(first.kernel()), first.sizes().text(), parameters_of(rows[row].kernel()),
                  prefix, preferred.front()));
  return row;
}

/// The header cannot overrule a value that the source sets outright.
std::optional<std::string> patch_for(const SpecFamily& family, const Row& row, const std::string& header) {
  const ProgramSource& source = family.program_source();
  Definitions values;
  for (const auto& [name, value] : row.macros()) {
    const std::string macro = source.exported_name(name);
    if (source.file().assignment_of(name) && !source.file().names().contains(macro)) values[name] = macro;
  }
  if (values.empty()) return std::nullopt;
  const std::filesystem::path file = std::filesystem::proximate(family.spec().program.source);
  return fmt::format(
      "{0} sets {1} itself, so it ignores the header until you give this patch to `patch{3}`:\n"
      "--- {0}\n+++ {0}\n{2}",
      file.filename().string(), fmt::join(values | std::views::keys, " and "),
      source.file().hunks_for(values, header),
      file.has_parent_path() ? " -d " + shell_quoted(file.parent_path()) : "");
}

/// The source's kernel would have one value, and the launch another.
std::string error_if_too_late(const KernelFile& file, const std::string& name, const std::string& macro) {
  const std::optional<std::string> fallback = file.fallback_of(name);
  const auto assignment = file.assignment_of(name);
  if (file.includes_own_header() || (assignment ? !assignment->is_macro : !fallback)) return "";
  return fmt::format("#if defined({0}) && {0} != {1}{2}\n#error \"{0} has its value already; {3}\"\n#endif\n",
                     name, macro, assignment ? "" : fmt::format(" && {} == {}", name, *fallback),
                     assignment ? "apply the patch that gtune export prints"
                                : "include this header before the kernel's source");
}

std::string macros_of(const SpecFamily& family, const std::vector<Row>& rows, const std::string& prefix) {
  std::string text;
  for (const auto& [name, value] : rows.front().values()) text += fmt::format("#undef {}_{}\n", prefix, name);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += fmt::format("#{} {}_WINNER == {}\n", row == 0 ? "if" : "elif", prefix, row);
    for (const auto& [name, value] : rows[row].values())
      text += fmt::format("#define {}_{} {}\n", prefix, name, value);
  }
  text += "#endif\n";
  const KernelFile& file = family.program_source().file();
  for (const auto& [name, value] : rows.front().macros()) {
    const auto is_integer = [&](const Row& row) {
      return row.macros().at(name).find_first_not_of("-0123456789") == std::string::npos;
    };
    if (std::ranges::all_of(rows, is_integer)) text += error_if_too_late(file, name, prefix + "_" + name);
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

ExportedHeader header_of(const SpecFamily& family, const std::vector<Winner>& winners,
                         std::vector<SizeCheck> checks, const std::string& file) {
  const Spec& spec = family.spec();
  const std::vector<std::size_t> preferred = by_preference(spec, winners);
  for (const Winner& winner : winners)
    std::ranges::copy(winner.trial.verification.sizes, std::back_inserter(checks));
  std::vector<Row> rows;
  for (const auto& [device, trial] : winners)
    rows.emplace_back(family, trial.workload, trial.config, device.processors, checks);
  for (const ElementType precision : spec.precisions) {
    Workload workload = first_workload(spec);
    workload.precision = precision;
    rows.emplace_back(family, workload, family.defaults(),
                      winners.empty() ? 1 : winners[preferred.front()].device.processors, checks);
  }
  ExportedHeader header;
  const std::string prefix = expression::macro_name(spec.name);
  const std::size_t chosen = row_for_macros(rows, preferred, prefix, header.notes);
  if (const auto patch = patch_for(family, rows[chosen], file)) header.notes.push_back(*patch);

  std::map<std::string, std::string> parts;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto first_alike = std::ranges::find(rows, rows[row].compiled_in(), &Row::compiled_in);
    parts["configs"] += rows[row].config(row, static_cast<std::size_t>(first_alike - rows.begin()));
    parts["considering"] += fmt::format("  consider_row<Element, {}>(size, gpu, best, least);\n", row);
    parts["calling"] += fmt::format(
        "    case {0}:\n      return call_row<{0}>(Usable<Element, {0}>(), size, gpu, body), true;\n", row);
  }
  for (const auto& [name, value] : rows.front().values()) {
    parts["hide"] += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    parts["restore"] += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  for (const std::string& axis : spec.axes) {
    const bool is_first = axis == spec.axes.front();
    const char* comma = is_first ? "" : ", ";
    parts["members"] += fmt::format("  long long {};\n", axis);
    parts["types"] += fmt::format("class gtune_type_of_{}{}, ", axis, is_first ? "" : " = int");
    parts["parameters"] +=
        fmt::format("{0}gtune_type_of_{1} gtune_{1}{2}", comma, axis, is_first ? "" : " = 1");
    parts["initialisers"] += fmt::format("{0}{1}(static_cast<long long>(gtune_{1}))", comma, axis);
  }
  for (const Variable& setting : spec.settings) {
    const char* type = holds_numbers(setting) ? "long long" : "const char*";
    const Datum& first = setting.values.front();
    parts["members"] += fmt::format("  {} {};\n", type, setting.name);
    parts["parameters"] += fmt::format(", {} gtune_{} = {}", type, setting.name,
                                       first.is_integer() ? to_text(first) : cpp_literal(first.word()));
    parts["initialisers"] += fmt::format(", {0}(gtune_{0})", setting.name);
  }

  using fmt::arg;
  header.text = fmt::format(
      kSpecSkeleton, arg("family", spec.name), arg("namespace", namespace_of(spec)),
      arg("version", GTUNE_VERSION), arg("prefix", prefix), arg("chosen", chosen),
      arg("version_tag", version_tag_of(family)), arg("hide_macros", parts["hide"]),
      arg("restore_macros", parts["restore"]), arg("table", winners_table(winners)),
      arg("axes", fmt::format("{}", fmt::join(spec.axes, ", "))), arg("first_axis", spec.axes.front()),
      arg("axis_types", parts["types"]), arg("size_members", parts["members"]),
      arg("size_parameters", parts["parameters"]), arg("size_initialisers", parts["initialisers"]),
      arg("python", expression::cpp_functions()), arg("launches", spec.program.launches.size()),
      arg("configs", parts["configs"]), arg("considering", parts["considering"]),
      arg("calling", parts["calling"]), arg("macros", macros_of(family, rows, prefix)));
  return header;
}

}  // namespace gtune::spec
