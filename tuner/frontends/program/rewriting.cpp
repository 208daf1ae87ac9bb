#include "tuner/frontends/program/rewriting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "common/text.hpp"

namespace gtune::program {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kAxes = "xyz";

/// Collects edits in the layout of each file.
class Editor {
 public:
  explicit Editor(const FileTexts& texts) : texts_{texts} {
    const auto has_prefix = [&](const auto& file) { return file.second.find(prefix) != std::string::npos; };
    for (int number = 2; std::ranges::any_of(texts, has_prefix); ++number)
      prefix = fmt::format("tuned{}_", number);
  }

  void replace(const Place& place, std::string text) {
    edits[place.file].insert({place.begin, place.end, std::move(text)});
  }
  void insert(const Place& place, std::size_t at, std::string text) {
    replace({place.file, at, at}, std::move(text));
  }

  /// Removes the edits inside the place, and returns its text with them.
  std::string take(const Place& place) {
    TextEdits inside;
    std::erase_if(edits[place.file], [&](const TextEdit& edit) {
      if (edit.begin < place.begin || edit.end > place.end) return false;
      return inside.insert({edit.begin - place.begin, edit.end - place.begin, edit.text}).second;
    });
    return edited(text_of(place).substr(place.begin, place.end - place.begin), inside);
  }

  /// What precedes this offset on its line.
  [[nodiscard]] std::string_view line_before(const Place& place, std::size_t at) const {
    const std::string_view before = text_of(place).substr(0, at);
    return before.substr(before.rfind('\n') + 1);
  }

  [[nodiscard]] std::string indent_at(const Place& place, std::size_t at) const {
    const std::string_view line = line_before(place, at);
    return std::string{line.substr(0, line.find_first_not_of(" \t"))};
  }

  [[nodiscard]] bool starts_line(const Place& place, std::size_t at) const {
    return indent_at(place, at).size() == line_before(place, at).size();
  }

  [[nodiscard]] std::string line_end(const Place& place) const {
    return text_of(place).find("\r\n") != std::string::npos ? "\r\n" : "\n";
  }

  /// Each line comes after a line end.
  [[nodiscard]] std::string on_new_lines(const Place& place, const std::string& indent,
                                         const Lines& lines) const {
    const std::string start = line_end(place) + indent;
    std::string text;
    for (const std::string& line : lines) text += start + line;
    return text;
  }

  [[nodiscard]] std::string_view text_of(const Place& place) const { return texts_.at(place.file); }

  std::string prefix = "tuned_";  ///< Of the new names. No source holds it.
  FileEdits edits;

 private:
  const FileTexts& texts_;
};

std::string dim3_of(const Sides& sides) {
  return fmt::format("dim3({})", fmt::join(split_at(block_text(sides), "x"), ", "));
}

std::string literal_for(const KernelParameter& parameter, std::uint64_t bits) {
  const bool is_long = parameter.integer_bytes > std::int64_t{sizeof(int)};
  if (!parameter.is_signed)
    return fmt::format("{}{}", bits, is_long ? "ull" : parameter.integer_bytes == 1 ? "" : "u");
  const std::int64_t unused_bits = (std::int64_t{sizeof bits} - parameter.integer_bytes) * CHAR_BIT;
  return fmt::format("{}{}", static_cast<std::int64_t>(bits << unused_bits) >> unused_bits,
                     is_long ? "ll" : "");
}

void append(Lines& lines, const Lines& more, const std::string& indent = "") {
  for (const std::string& line : more) lines.push_back(indent + line);
}

/// The changes to one kernel.
class KernelRewriter {
 public:
  KernelRewriter(Editor& editor, const TunableKernel& kernel, const SurveyedKernel& run,
                 std::map<KnobKind, Value> values)
      : editor_{editor}, kernel_{kernel}, run_{run}, values_{std::move(values)} {
    if (has(KnobKind::kBlock)) block_ = block_of(values_.at(KnobKind::kBlock));
    if (has(KnobKind::kCoarsen)) coarsening_ = coarsening_of(values_.at(KnobKind::kCoarsen));
  }

  void rewrite() {
    if (has(KnobKind::kRestrict)) add_restrict();
    if (has(KnobKind::kUnroll)) unroll();
    if (has(KnobKind::kRegisters)) limit_registers();
    if (has(KnobKind::kFixed)) fix_values();
    if (coarsening_ || !guards_.empty()) wrap_body();
    if (!coarsening_ && !block_) return;
    for (const LaunchStatement& launch : kernel_.launches) rewrite_launch(launch);
  }

 private:
  /// A parameter of the lambda that holds the body, and what each of the two paths passes for it.
  struct BodyParameter {
    std::string declaration;
    std::string general;
    std::string special = general;
  };

  [[nodiscard]] bool has(KnobKind kind) const { return values_.contains(kind); }
  [[nodiscard]] std::string name(std::string_view word) const { return editor_.prefix + std::string{word}; }

  void add_restrict() {
    for (const KernelParameter& parameter : kernel_.parameters) {
      if (!parameter.restrict_place) continue;
      const Place& place = *parameter.restrict_place;
      const bool follows_space = editor_.text_of(place)[place.begin - 1] == ' ';
      editor_.replace(place, follows_space ? "__restrict__ " : " __restrict__ ");
    }
  }

  void unroll() {
    const std::string count = to_text(values_.at(KnobKind::kUnroll));
    for (const Place& loop : kernel_.loops) {
      if (loop.end > loop.begin) {
        editor_.replace(loop, count);
      } else if (editor_.starts_line(loop, loop.begin)) {
        editor_.replace(loop, "#pragma unroll " + count +
                                  editor_.on_new_lines(loop, editor_.indent_at(loop, loop.begin), {""}));
      } else {
        editor_.replace(loop, fmt::format("_Pragma(\"unroll {}\") ", count));
      }
    }
  }

  void limit_registers() {
    const std::string value = to_text(values_.at(KnobKind::kRegisters));
    const std::string number = value.substr(value.find_first_of("0123456789"));
    if (value.starts_with(kRegisterCap))
      return editor_.replace(kernel_.name_place, fmt::format("__maxnreg__({}) ", number));
    if (kernel_.least_blocks_place) return editor_.replace(*kernel_.least_blocks_place, ", " + number);
    // A launch keeps its old block wherever the new one does not fit.
    std::int64_t threads = LaunchShape{.block = block_.value_or(Sides{1, 1, 1})}.threads();
    for (const Launches& launches : run_.launches) threads = std::max(threads, launches.shape.threads());
    const std::int64_t blocks = std::min(as_number(number).value(), most_resident_blocks(threads));
    editor_.replace(kernel_.name_place, fmt::format("__launch_bounds__({}, {}) ", threads, blocks));
  }

  void fix_values() {
    for (const std::size_t i : fixed_parameters(kernel_, run_)) {
      const KernelParameter& parameter = kernel_.parameters[i];
      fixed_[parameter.name] = literal_for(parameter, run_.fixed_arguments[i].value());
      guards_.push_back(parameter.name + " == " + fixed_[parameter.name]);
    }
    if (values_.at(KnobKind::kFixed) != Value{kFixedLaunch}) return;
    const LaunchShape& usual = run_.launches.at(0).shape;
    const Sides block = block_.value_or(usual.block);
    fix_sides("blockDim", "threadIdx", block);
    fixed_["blockDim"] = dim3_of(block);
    const auto has_usual_grid = [&](const Launches& launches) { return launches.shape.grid == usual.grid; };
    if (!std::ranges::all_of(run_.launches, has_usual_grid)) return;
    Sides grid = usual.grid;
    for (std::size_t axis = 0; axis < grid.size(); ++axis)
      grid.at(axis) = std::max<std::int64_t>(grid.at(axis) * usual.block.at(axis) / block.at(axis), 1);
    fixed_["gridDim"] = dim3_of(grid);
    if (coarsening_) {
      std::int64_t& side = grid.at(coarsening_->axis);
      fixed_[name("blocks")] = std::to_string(side);
      guards_.push_back(fmt::format("{} == {}", name("blocks"), side));
      side = (side + coarsening_->factor - 1) / coarsening_->factor;
    }
    fix_sides("gridDim", "blockIdx", grid);
  }

  void fix_sides(std::string_view size, std::string_view index, const Sides& sides) {
    Lines tests;
    Lines bounds;
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      tests.push_back(fmt::format("{}.{} == {}", size, kAxes[axis], sides.at(axis)));
      if (sides.at(axis) > 1)
        bounds.push_back(fmt::format("__builtin_assume({}.{} < {});", index, kAxes[axis], sides.at(axis)));
    }
    guards_.push_back(fmt::to_string(fmt::join(tests, " && ")));
    append(assumptions_, bounds);
  }

  [[nodiscard]] std::string special(const std::string& variable, const std::string& general) const {
    return fixed_.contains(variable) ? fixed_.at(variable) : general;
  }

  /// Each block of the old grid gets its own copy of the parameters that the body changes.
  [[nodiscard]] std::vector<BodyParameter> body_parameters() const {
    std::vector<BodyParameter> all;
    const auto with_side = [&](std::string_view whole, const std::string& side) {
      Lines sides;
      for (const char axis : kAxes)
        sides.push_back(axis == kAxes[coarsening_->axis] ? side : fmt::format("{}.{}", whole, axis));
      return fmt::to_string(fmt::join(sides, ", "));
    };
    if (coarsening_)
      all.push_back({"const uint3 blockIdx", "make_uint3(" + with_side("blockIdx", name("block")) + ")"});
    const std::string grid = coarsening_ ? "dim3(" + with_side("gridDim", name("blocks")) + ")" : "gridDim";
    if (coarsening_ || fixed_.contains("gridDim"))
      all.push_back({"const dim3 gridDim", grid, special("gridDim", grid)});
    if (fixed_.contains("blockDim"))
      all.push_back({"const dim3 blockDim", "blockDim", fixed_.at("blockDim")});
    for (const KernelParameter& parameter : kernel_.parameters) {
      if (fixed_.contains(parameter.name) || (coarsening_ && parameter.is_modified))
        all.push_back({fmt::format("decltype({0}) {0}", parameter.name), parameter.name,
                       special(parameter.name, parameter.name)});
    }
    return all;
  }

  [[nodiscard]] Lines calls_of_body(bool is_special) const {
    Lines arguments;
    for (const BodyParameter& parameter : body_parameters())
      arguments.push_back(is_special ? parameter.special : parameter.general);
    const std::string call = fmt::format("{}({});", name("body"), fmt::join(arguments, ", "));
    if (!coarsening_) return {call};
    // A short body gains from having its copies side by side, and a long one only fills the instruction
    // cache.
    Lines loop{kernel_.loops.empty() ? "#pragma unroll" : "#pragma unroll 1",
               fmt::format("for (unsigned {0} = 0; {0} < {1}; ++{0}) {{", name("part"), coarsening_->factor),
               fmt::format("  const unsigned {} = blockIdx.{} * {} + {};", name("block"),
                           kAxes[coarsening_->axis], coarsening_->factor, name("part")),
               fmt::format("  if ({} >= {}) break;", name("block"),
                           is_special ? special(name("blocks"), name("blocks")) : name("blocks")),
               "  " + call};
    if (kernel_.has_shared_memory) loop.emplace_back("  __syncthreads();");
    loop.emplace_back("}");
    return loop;
  }

  void wrap_body() {
    const Place& body = kernel_.body;
    const std::string outer = editor_.indent_at(body, body.end - 1);
    Lines head;
    if (coarsening_) {
      head.push_back(
          fmt::format("// Each block runs this body for {} blocks along {} of a grid that has {} of them.",
                      coarsening_->factor, kAxes[coarsening_->axis], name("blocks")));
      for (const Place& end : kernel_.parameter_ends)
        editor_.replace(end, ", const unsigned " + name("blocks"));
    }
    if (!guards_.empty())
      head.emplace_back(
          "// The body is compiled twice: for the values that are tested after it, and for any others.");
    Lines declarations;
    for (const BodyParameter& parameter : body_parameters()) declarations.push_back(parameter.declaration);
    head.push_back(fmt::format("const auto {} = [&]({}) __attribute__((always_inline)) {{", name("body"),
                               fmt::join(declarations, ", ")));
    editor_.replace({body.file, body.begin, body.begin + 1},
                    "{" + editor_.on_new_lines(body, outer + "  ", head));

    Lines tail;
    if (guards_.empty()) {
      tail = calls_of_body(false);
    } else {
      for (const std::string& guard : guards_)
        tail.push_back((tail.empty() ? "if (" : "    ") + guard +
                       (&guard == &guards_.back() ? ") {" : " &&"));
      append(tail, assumptions_, "  ");
      append(tail, calls_of_body(true), "  ");
      tail.emplace_back("} else {");
      append(tail, calls_of_body(false), "  ");
      tail.emplace_back("}");
    }
    editor_.replace(
        {body.file, body.end - 1, body.end},
        "  };" + editor_.on_new_lines(body, outer + "  ", tail) + editor_.on_new_lines(body, outer, {"}"}));
  }

  /// The new block is used only if it gives exactly the threads of the old launch.
  [[nodiscard]] Lines change_of_block() const {
    const Sides& block = block_.value();
    Lines lines;
    Lines tests;
    Lines sides;
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
      const std::string threads = name(kAxes.substr(axis, 1));
      lines.push_back(fmt::format("const size_t {0} = size_t({1}.{3}) * {2}.{3};", threads, name("grid"),
                                  name("block"), kAxes[axis]));
      const std::int64_t side = block.at(axis);
      sides.push_back(side > 1 ? fmt::format("{} / {}", threads, side) : threads);
      if (side > 1) tests.push_back(fmt::format("{} % {} == 0", threads, side));
      tests.push_back(fmt::format("{} <= {}", sides.back(), axis == 0 ? INT_MAX : USHRT_MAX));
    }
    append(lines, {fmt::format("if ({}) {{", fmt::join(tests, " && ")),
                   fmt::format("  {} = dim3(unsigned({}));", name("grid"), fmt::join(sides, "), unsigned(")),
                   fmt::format("  {} = {};", name("block"), dim3_of(block)), "}"});
    return lines;
  }

  void rewrite_launch(const LaunchStatement& launch) {
    const Place& whole = launch.whole;
    Lines lines{fmt::format("dim3 {} = {};", name("grid"), editor_.take(launch.grid))};
    editor_.replace(launch.grid, name("grid"));
    if (block_) {
      lines.push_back(fmt::format("dim3 {} = {};", name("block"), editor_.take(launch.block)));
      editor_.replace(launch.block, name("block"));
      append(lines, change_of_block());
    }
    if (coarsening_) {
      const std::string side = fmt::format("{}.{}", name("grid"), kAxes[coarsening_->axis]);
      append(lines, {fmt::format("const unsigned {} = {};", name("blocks"), side),
                     fmt::format("{} = ({} + {}) / {};", side, name("blocks"), coarsening_->factor - 1,
                                 coarsening_->factor)});
      editor_.replace(launch.arguments_end, ", " + name("blocks") + ")");
    }
    lines.emplace_back();
    const std::string indent = editor_.indent_at(whole, whole.begin);
    editor_.insert(whole, whole.begin, "{" + editor_.on_new_lines(whole, indent + "  ", lines));
    editor_.replace({whole.file, whole.end - 1, whole.end}, ";" + editor_.on_new_lines(whole, indent, {"}"}));
  }

  Editor& editor_;
  const TunableKernel& kernel_;
  const SurveyedKernel& run_;
  const std::map<KnobKind, Value> values_;
  std::optional<Sides> block_;
  std::optional<Coarsening> coarsening_;
  std::map<std::string, std::string> fixed_;  ///< The C++ for each value that the special path fixes.
  Lines guards_;
  Lines assumptions_;
};

void set_constant(Editor& editor, const Sources& sources, const TunableConstant& constant,
                  const Value& value) {
  for (const auto& [place, offset] : constant.places) {
    const std::string text =
        offset == 0 ? to_text(value) : std::to_string(as_number(to_text(value)).value_or(0) + offset);
    editor.replace(place, place.begin == place.end ? " " + text : text);
  }
  if (!constant.places.empty()) return;
  for (const std::filesystem::path& file : sources.compiled) {
    const Place start{file};
    editor.insert(start, editor.text_of(start).starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0,
                  fmt::format("#undef {0}{2}#define {0} {1}{2}", constant.name, to_text(value),
                              editor.line_end(start)));
  }
}

}  // namespace

FileEdits edits_for(const Sources& sources, const std::vector<Knob>& knobs, const Changes& changes,
                    const KernelRuns& run) {
  Editor editor{sources.texts};
  std::map<std::size_t, std::map<KnobKind, Value>> by_kernel;
  for (const Knob& knob : knobs) {
    const auto change = changes.find(knob.name);
    if (change == changes.end()) continue;
    if (knob.kind == KnobKind::kConstant) {
      set_constant(editor, sources, sources.tunables.constants.at(knob.subject), change->second);
    } else {
      by_kernel[knob.subject][knob.kind] = change->second;
    }
  }
  for (auto& [index, values] : by_kernel) {
    const TunableKernel& kernel = sources.tunables.kernels.at(index);
    KernelRewriter{editor, kernel, run.at(kernel.name), std::move(values)}.rewrite();
  }
  return editor.edits;
}

FileEdits edits_that_empty(const TunableKernel& kernel) {
  // The code stays, since a build may refuse unused functions and unreachable statements.
  return {{kernel.body.file, {{kernel.body.begin, kernel.body.begin + 1, "{ if (blockDim.x > 0) return;"}}}};
}

}  // namespace gtune::program
