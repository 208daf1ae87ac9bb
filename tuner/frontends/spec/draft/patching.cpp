// Writes a winner's values into a source, and reads the result again to see that it makes the winner's
// launch.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "common/unified_diff.hpp"
#include "tuner/frontends/source/kernels.hpp"
#include "tuner/frontends/source/launch.hpp"
#include "tuner/frontends/source/launch_numbers.hpp"
#include "tuner/frontends/spec/draft/subject.hpp"
#include "tuner/frontends/spec/export/patch_query.hpp"

namespace gtune::spec {
namespace {

namespace fs = std::filesystem;
using source::Cursor;
using source::Number;
using Part = source::LaunchNumbers::Part;

constexpr std::uint64_t kMostSourceBytes = 256U << 20U;

/// With `size` for each number that the source does not give.
double value_at(const Number& number, double size) {
  return number.value([&](const source::Symbol& symbol) { return symbol.value.value_or(size); }).value_or(0);
}

/// Whether this holds at sizes that are a multiple of any block, and at sizes that are not.
bool holds_at_any_size(const std::function<bool(double)>& test) {
  return std::ranges::all_of(std::array{0, 1, 16, 48, 777},
                             [&](int more) { return test(static_cast<double>(kLargeSize + more)); });
}

/// What a reading of the source shows of one launch.
struct SeenLaunch {
  source::Range place;
  std::array<Number, 3> grid;
  std::array<std::optional<double>, 3> block;
  Number shared_bytes;
};

/// As a spec writes them, without spaces. Empty for one that is unknown.
std::vector<std::string> template_arguments_of(const source::Launch& launch) {
  std::vector<std::string> arguments;
  for (const Cursor& parameter : source::template_parameters_of(launch.kernel.pattern())) {
    const auto value = launch.template_values.find(parameter.name());
    std::string text;
    if (value != launch.template_values.end() && value->second.value()) {
      text = fmt::to_string(value->second.value().value_or(0));
    } else if (parameter.kind() == CXCursor_TemplateTypeParameter) {
      const auto index = static_cast<unsigned>(arguments.size());
      text = source::Type{clang_Cursor_getTemplateArgumentType(launch.kernel.raw(), index)}.spelling();
    }
    std::erase(text, ' ');
    arguments.push_back(text);
  }
  return arguments;
}

std::optional<std::int64_t> value_of(const std::string& argument) {
  if (argument == "true" || argument == "false") return argument == "true" ? 1 : 0;
  // A demangled name has "16u" and "(Mode)1".
  const std::string digits = argument.substr(argument.rfind(')') + 1);
  return as_number(digits.substr(0, digits.find_first_of("uUlL")));
}

/// The first launch of the instance with these template arguments.
std::optional<SeenLaunch> launch_in(const source::TranslationUnit& unit, const std::string& kernel,
                                    const std::vector<std::string>& arguments) {
  const auto is_instance = [&](const source::Launch& launch) {
    const auto is_same = [](const std::string& wanted, const std::string& seen) {
      return value_of(wanted) ? value_of(wanted) == value_of(seen) : wanted == seen;
    };
    return std::ranges::mismatch(arguments, template_arguments_of(launch), is_same).in1 == arguments.end();
  };
  source::Constants constants;
  const std::optional<source::Launch> launch = source::find_launch(unit, constants, kernel, is_instance);
  if (!launch || !launch->place) return std::nullopt;
  SeenLaunch seen{*launch->place, launch->grid, {}, launch->shared_bytes};
  for (std::size_t axis = 0; axis < seen.block.size(); ++axis)
    seen.block.at(axis) = launch->block.at(axis).value();
  return seen;
}

/// The program may run at other sizes than the spec's. So its new grid must split each old block into whole
/// blocks, or else round the same amount of work up, as the old one did.
bool grid_follows(const Number& was, const Number& is, const LaunchChange& change, std::size_t axis) {
  if (was.value() == change.before.grid.at(axis) && is.value() == change.after.grid.at(axis)) return true;
  const double growth = static_cast<double>(change.after.large_grid.at(axis)) /
                        static_cast<double>(change.before.large_grid.at(axis));
  if (holds_at_any_size([&](double size) { return value_at(is, size) == value_at(was, size) * growth; }))
    return growth == std::floor(growth);
  const source::Atom* const division = was.atom();
  if (division == nullptr || division->symbol || division->operation != source::Operation::kCeilDivide)
    return false;
  return holds_at_any_size([&](double size) {
    const double work_of_block = std::round(value_at(division->operands[1], size) / growth);
    return value_at(is, size) == std::ceil(value_at(division->operands[0], size) / work_of_block);
  });
}

bool makes(const SeenLaunch& was, const SeenLaunch& is, const LaunchChange& change) {
  const auto& [kernel, before, after] = change;
  for (std::size_t axis = 0; axis < is.block.size(); ++axis) {
    const bool keeps_block =
        before.block.at(axis) == after.block.at(axis) && was.block.at(axis) == is.block.at(axis);
    if ((!keeps_block && is.block.at(axis) != static_cast<double>(after.block.at(axis))) ||
        !grid_follows(was.grid.at(axis), is.grid.at(axis), change, axis))
      return false;
  }
  return before.shared_bytes == after.shared_bytes
             ? value_at(was.shared_bytes, kLargeSize) == value_at(is.shared_bytes, kLargeSize)
             : is.shared_bytes.value() == static_cast<double>(after.shared_bytes);
}

std::string text_of(const LaunchChange& change) {
  const LaunchValues& after = change.after;
  const std::string arguments =
      after.template_arguments.empty() ? "" : fmt::format("<{}>", fmt::join(after.template_arguments, ", "));
  return fmt::format("{}{}<<<dim3({}), dim3({}), {}>>>", change.kernel, arguments,
                     fmt::join(after.grid, ", "), fmt::join(after.block, ", "), after.shared_bytes);
}

class Patcher {
 public:
  explicit Patcher(const PatchQuery& query) : query_{query}, request_{request_for(query.source)} {
    // The ranges must count the bytes of the file as it is saved.
    request_.text = read_file(request_.file, kMostSourceBytes);
    if (request_.text.find('\0') != std::string::npos)
      refuse(request_.file.string(), "`patch` cannot change a file in UTF-16; save it as UTF-8");
    original_ = std::make_unique<source::TranslationUnit>(request_);
    require_headers(*original_);
  }

  PatchAnswer patch() {
    // An earlier patch may have left other values than the defaults in the source.
    define(query_.defaults);
    defaults_ = patched_request();
    edits_.clear();
    answer_.notes.clear();
    define(query_.definitions);
    for (const LaunchChange& change : query_.launches) follow(change);
    if (edits_.empty()) return answer_;
    fs::path folder = fs::path{original_->file()}.parent_path().lexically_normal();
    const auto path_of = [&](const std::string& file) {
      return fs::path{file}.lexically_normal().lexically_relative(folder);
    };
    for (const auto& [file, edits] : edits_) {
      while (*path_of(file).begin() == "..") folder = folder.parent_path();
    }
    answer_.folder = folder;
    for (const auto& [file, edits] : edits_)
      answer_.patch += unified_diff(path_of(file), text_in(file), edits);
    return answer_;
  }

 private:
  [[nodiscard]] std::string_view text_in(const std::string& file) const {
    return original_->text_from({file});
  }

  void replace(const source::Range& place, const std::string& text) {
    if (original_->text_of(place) != text) edits_[place.file].insert({place.begin, place.end, text});
  }

  void define(const Definitions& definitions) {
    flags_.clear();
    std::string added;
    const char* line_end = request_.text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    for (const auto& [name, value] : definitions) {
      const bool is_macro = set_macro(name, value);
      if (!set_constant(name, value) && !is_macro)
        added += fmt::format("#define {} {}{}", name, value, line_end);
    }
    const std::size_t start = request_.text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
    if (!added.empty()) edits_[original_->file()].insert({start, start, added});
  }

  /// As in a sweep, every definition gets the value. False if there is none.
  bool set_macro(const std::string& name, const std::string& value) {
    for (const source::Macro& macro : original_->macros()) {
      const std::string body = fmt::to_string(fmt::join(macro.tokens, ""));
      if (macro.name != name || body == value || body == "(" + value + ")") continue;
      if (fs::exists(macro.body.file)) {
        replace(macro.body, body.empty() ? " " + value : value);
      } else {
        flags_ += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
        answer_.notes.push_back(
            fmt::format("Your build sets {0}, so change that flag to -D{0}={1}.", name, value));
      }
    }
    return std::ranges::count(original_->macros(), name, &source::Macro::name) > 0;
  }

  bool set_constant(const std::string& name, const std::string& value) {
    bool is_defined = false;
    const auto set = [&](const Cursor& node) {
      if (node.kind() != CXCursor_VarDecl || node.name() != name || !node.type().is_const() ||
          node.range().file != original_->file() || !node.initializer().exists())
        return;
      const Cursor literal = node.initializer().bare();
      if (literal.kind() != CXCursor_IntegerLiteral && literal.kind() != CXCursor_FloatingLiteral) return;
      is_defined = true;
      replace(literal.range(), value);
    };
    std::ranges::for_each(original_->variables(), set);
    for (const Cursor& function : original_->functions()) function.for_each_descendant(set);
    return is_defined;
  }

  [[nodiscard]] source::ParseRequest patched_request() const {
    source::ParseRequest request = request_;
    request.preamble += flags_;
    for (const auto& [file, edits] : edits_)
      (file == original_->file() ? request.text : request.headers[file]) = edited(text_in(file), edits);
    return request;
  }

  void follow(const LaunchChange& change) {
    const auto& [kernel, before, after] = change;
    const std::optional<SeenLaunch> was =
        launch_in(source::TranslationUnit{defaults_}, kernel, before.template_arguments);
    if (!was) {
      if (change.before != change.after) {
        answer_.notes.push_back(
            fmt::format("No launch of {} was found in {}. At the tuned size, your launch must be {}.",
                        change.kernel, request_.file.filename().string(), text_of(change)));
      }
      return;
    }
    const auto is_done = [&] {
      const std::optional<SeenLaunch> is = launch_in(source::TranslationUnit{patched_request()},
                                                     change.kernel, change.after.template_arguments);
      return is && makes(*was, *is, change);
    };
    if (is_done()) return;
    const std::optional<SeenLaunch> written = launch_in(*original_, kernel, before.template_arguments);
    const source::LaunchNumbers numbers{*original_, written ? written->place : source::Range{}};
    const auto named_edits = edits_;
    write_numbers(numbers, change);
    if (is_done()) return;
    edits_ = named_edits;
    scale_launch(numbers, change);
    if (is_done()) return;
    refuse(was->place.label(),
           fmt::format(
               "gtune cannot turn this launch into the winner's, which is {} at the tuned size; change it by "
               "hand, or compute it from a macro that the spec tunes",
               text_of(change)));
  }

  /// `(n + 255) / 256` has both a block's side, and the number below it.
  void write_numbers(const source::LaunchNumbers& numbers, const LaunchChange& change) {
    const auto& [kernel, before, after] = change;
    const auto write = [&](const std::vector<source::WrittenNumber>& found, std::int64_t from,
                           std::int64_t to) {
      for (const auto& [place, value] : found) {
        const bool is_tuned = query_.definitions.contains(std::string{original_->text_of(place)});
        if (!is_tuned && from != to && (value == from || (value == from - 1 && value > 1)))
          replace(place, std::to_string(to + value - from));
      }
    };
    for (std::size_t axis = 0; axis < before.block.size(); ++axis) {
      for (const Part part : {Part::kGrid, Part::kBlock, Part::kSharedBytes})
        write(numbers.in(part, axis), before.block.at(axis), after.block.at(axis));
      write(numbers.in(Part::kGrid, axis), before.grid.at(axis), after.grid.at(axis));
    }
    for (std::size_t i = 0, index = 0; i < before.template_arguments.size(); ++i) {
      const auto from = value_of(before.template_arguments[i]);
      const auto to = value_of(after.template_arguments.at(i));
      if (!from || !to) continue;
      write(numbers.in_template_argument(index++), *from, *to);
    }
    for (auto& [file, edits] : edits_) keep_one_edit_for_each_place(edits);
  }

  /// For a launch whose numbers are computed, or shared with other launches. It keeps the old grid as a
  /// factor.
  void scale_launch(const source::LaunchNumbers& numbers, const LaunchChange& change) {
    const auto& [kernel, before, after] = change;
    const auto dim3_of = [](std::vector<std::string> sides) {
      while (sides.size() > 1 && sides.back() == "1") sides.pop_back();
      return sides.size() == 1 ? sides[0] : fmt::format("dim3({})", fmt::join(sides, ", "));
    };
    for (auto [place, sides] : numbers.sides_of(Part::kGrid)) {
      for (std::size_t axis = 0; axis < sides.size(); ++axis) {
        const std::int64_t from = before.block.at(axis);
        const std::int64_t to = after.block.at(axis);
        if (from > to) sides[axis] += fmt::format(" * {}", from / to);
        if (from < to) sides[axis] = fmt::format("({} + {}) / {}", sides[axis], to / from - 1, to / from);
      }
      replace(place, dim3_of(sides));
    }
    const auto [x, y, z] = after.block;
    for (const auto& [place, sides] : numbers.sides_of(Part::kBlock))
      replace(place, dim3_of({std::to_string(x), std::to_string(y), std::to_string(z)}));
    for (auto& [file, edits] : edits_) keep_one_edit_for_each_place(edits);
  }

  /// Where two numbers claim one place, the reading that follows shows whether the choice was right.
  static void keep_one_edit_for_each_place(TextEdits& edits) {
    for (auto edit = edits.begin(); edit != edits.end();) {
      const bool overlaps = edit != edits.begin() && std::prev(edit)->end > edit->begin;
      edit = overlaps ? edits.erase(edit) : std::next(edit);
    }
  }

  const PatchQuery& query_;
  source::ParseRequest request_;
  std::unique_ptr<source::TranslationUnit> original_;
  std::map<std::string, TextEdits> edits_;  ///< By file.
  std::string flags_;                       ///< Overrides the macros that the build sets.
  source::ParseRequest defaults_;
  PatchAnswer answer_;
};

}  // namespace

PatchAnswer patch_for(const PatchQuery& query) { return Patcher{query}.patch(); }

}  // namespace gtune::spec
