// Finds the places at which a patch can change a kernel and its launches, and which changes keep its meaning.
#include <algorithm>
#include <regex>

#include "tuner/frontends/program/reading/parsed_source.hpp"
#include "tuner/frontends/source/kernels.hpp"

namespace gtune::program {
namespace {

using source::Cursor;
using source::Range;

Range part_of(const Range& range, std::size_t begin, std::size_t end) {
  return {range.file, begin, end, range.line};
}

/// False for what a macro writes, which other uses of the macro share.
bool is_written_out(const Cursor& node) {
  const Range start = node.first_token();
  return start.file == node.range().file && start.begin == node.range().begin;
}

/// The parenthesis that closes the one at `open`, and the first comma between them, which is otherwise the
/// same.
std::pair<const Word*, const Word*> ends_of_list(std::span<const Word> words, std::size_t open) {
  const Word* comma = nullptr;
  int depth = 0;
  for (const Word& word : words.subspan(open)) {
    depth += word.text == "(" ? 1 : word.text == ")" ? -1 : 0;
    if (depth == 1 && word.text == "," && comma == nullptr) comma = &word;
    if (depth == 0) return {&word, comma != nullptr ? comma : &word};
  }
  return {};
}

class KernelReader {
 public:
  KernelReader(const ParsedSource& source, TunableKernel& kernel)
      : source_{source}, unit_{source.unit}, kernel_{kernel} {}

  void read() {
    const auto [first, end] = source_.kernels.equal_range(kernel_.name);
    for (auto parsed = first; parsed != end; ++parsed) read_definition(parsed->second);
    for (const Cursor& prototype : unit_.prototypes()) {
      if (source::is_kernel(prototype) && prototype.qualified_name() == kernel_.name)
        add_parameter_end(prototype);
    }
    for (const ParsedLaunch& launch : source_.launches) {
      if (launch.kernel == kernel_.name) read_launch(launch);
    }
    kernel_.has_other_launches |= source_.used_otherwise.contains(kernel_.name) || may_hide_launch();
  }

 private:
  /// Clang leaves out a statement that has an error, and the code that only the host's pass compiles.
  [[nodiscard]] bool may_hide_launch() const {
    const std::string identifier = identifier_of(kernel_.name);
    for (const Range& skipped : unit_.skipped_ranges()) {
      const std::string_view text = unit_.text_of(skipped);
      if (text.find("<<<") != std::string_view::npos &&
          std::ranges::count(scan(text).code, identifier, &Word::text) > 0)
        return true;
    }
    std::size_t written = 0;
    for (const Cursor& function : unit_.functions()) {
      const auto is_inside = [&](const source::Error& error) { return function.range().holds(error.place); };
      if (std::ranges::none_of(unit_.errors(), is_inside)) continue;
      written += static_cast<std::size_t>(
          std::ranges::count(scan(unit_.text_of(function.range())).code, identifier, &Word::text));
      for (const ParsedLaunch& launch : source_.launches)
        written -= launch.kernel == kernel_.name && function.range().holds(launch.call.range()) ? 1U : 0U;
    }
    return written != 0;
  }

  void read_definition(const ParsedKernel& parsed) {
    const auto& [definition, layout] = parsed;
    const Cursor body = source::body_of(definition);
    if (!kernel_.body.file.empty() && kernel_.body != place_of(body.range())) {
      kernel_.obstacle = "several kernels of the build have this name";
    } else if (!is_written_out(body) || !definition.range().holds(definition.name_place())) {
      kernel_.obstacle = "a macro defines it";
    }
    const bool is_first = kernel_.body.file.empty();
    kernel_.body = place_of(body.range());
    kernel_.name_place = place_of(definition.name_place());
    if (!kernel_.obstacle.empty()) return;
    read_attributes(definition);
    add_parameter_end(definition);
    kernel_.parameters.clear();
    for (const Cursor& parameter : source::parameters_of(definition)) add_parameter(parameter, parsed);
    for (const Cursor& function : layout.functions)
      function.for_each_path([&](std::span<const Cursor> path) { add_loop(path); });

    // Each source that includes a template has its own instances.
    const bool is_plain =
        layout.is_understood && !layout.blocks_cooperate && !source::has_fixed_cluster(unit_, definition);
    kernel_.has_shared_memory |= layout.has_shared_memory;
    kernel_.is_free_of_block_shape = (is_first || kernel_.is_free_of_block_shape) && is_plain &&
                                     layout.reads_only_global_indices && !layout.threads_cooperate;
    // A thread that has returned no longer takes part in barriers, but one that goes on to the next block
    // does.
    kernel_.may_coarsen = (is_first || kernel_.may_coarsen) && is_plain && !layout.callee_reads_block_index &&
                          !(layout.threads_cooperate && layout.has_return);
  }

  void read_attributes(const Cursor& definition) {
    const Range whole = definition.range();
    const std::vector<Word> head = source::head_of(unit_, definition);
    kernel_.has_register_cap = std::ranges::count(head, "__maxnreg__", &Word::text) > 0;
    const auto bounds = std::ranges::find(head, "__launch_bounds__", &Word::text);
    if (bounds == head.end()) return;
    if (const auto [close, comma] = ends_of_list({bounds, head.end()}, 1); close != nullptr)
      kernel_.least_blocks_place =
          place_of(part_of(whole, whole.begin + comma->offset, whole.begin + close->offset));
  }

  void add_parameter_end(const Cursor& declaration) {
    const std::vector<Cursor> parameters = source::parameters_of(declaration);
    if (parameters.empty()) return;
    const Range last = parameters.back().range();
    kernel_.parameter_ends.insert(place_of(part_of(last, last.end, last.end)));
  }

  void add_parameter(const Cursor& parameter, const ParsedKernel& parsed) {
    const source::Type type = parameter.type();
    KernelParameter& added = kernel_.parameters.emplace_back(KernelParameter{parameter.name()});
    bool is_used = false;
    parsed.definition.for_each_descendant([&](const Cursor& node) {
      is_used |= node.kind() == CXCursor_DeclRefExpr && node.referenced() == parameter;
    });
    if (!is_used) return;
    added.is_modified = source_.origins.is_modified(parameter);
    if (type.is_integer() && type.kind() != CXType_Enum) {
      added.integer_bytes = type.bytes();
      added.is_signed = !type.is_unsigned();
    }
    // The memory behind a table of pointers, and volatile memory, may be reached in other ways.
    static const std::regex kUnsuitable{R"(restrict|volatile|\*.*\*|\()"};
    if (type.is_pointer() && !parsed.layout.blocks_cooperate &&
        parameter.range().holds(parameter.name_place()) &&
        !std::regex_search(source::taken(clang_getTypeSpelling(
                               clang_getCanonicalType(clang_getCursorType(parameter.raw())))),
                           kUnsuitable) &&
        unit_.text_of(parameter.range()).find("restrict") == std::string::npos)
      added.restrict_place = place_of(parameter.name_place());
  }

  /// The pragma before a loop, which clang makes the loop's parent. Empty if there is none.
  [[nodiscard]] std::string_view pragma_of(std::span<const Cursor> path) const {
    const Range outer = path[path.size() - 2].range();
    if (path[path.size() - 2].kind() != CXCursor_UnexposedStmt) return "";
    return unit_.text_of(part_of(outer, outer.begin, std::max(outer.begin, path.back().range().begin)));
  }

  /// Takes the innermost loops that the source does not unroll in full.
  void add_loop(std::span<const Cursor> path) {
    static const std::regex kInFull{R"(^#\s*pragma\s+unroll[ \t]*(//.*)?\r?\n)"};
    static const std::regex kWithCount{R"(^#\s*pragma\s+unroll[ \t]+(\d+)\s)"};
    const auto is_open_loop = [&](std::span<const Cursor> to) {
      return to.back().is_loop() && is_written_out(to.back()) &&
             !std::regex_search(std::string{pragma_of(to)}, kInFull);
    };
    if (!is_open_loop(path)) return;
    bool is_innermost = true;
    path.back().for_each_path([&](std::span<const Cursor> inner) { is_innermost &= !is_open_loop(inner); });
    if (!is_innermost) return;
    const Range loop = path.back().range();
    const std::string pragma{pragma_of(path)};
    if (std::smatch count; std::regex_search(pragma, count, kWithCount)) {
      const std::size_t begin = loop.begin - pragma.size() + static_cast<std::size_t>(count.position(1));
      kernel_.loops.insert(place_of(part_of(loop, begin, begin + static_cast<std::size_t>(count.length(1)))));
    } else if (path[path.size() - 2].kind() != CXCursor_UnexposedStmt) {
      kernel_.loops.insert(place_of(part_of(loop, loop.begin, loop.begin)));
    }
  }

  /// Equal texts have equal values. Empty if the value is not constant.
  [[nodiscard]] std::string constant_text_of(const Cursor& expression) const {
    const source::Origins origins = source_.origins.of(expression);
    if (origins.depends_on_input || origins.has_choices) return "";
    std::string text{unit_.text_of(expression.range())};
    for (const source::Literal& literal : origins.literals)
      text += " " + literal.name + "=" + std::to_string(literal.value);
    return text;
  }

  [[nodiscard]] bool passes_one_pointer_twice(const Cursor& call) const {
    std::set<std::string_view> bases;
    for (Cursor base : call.arguments()) {
      if (!base.type().is_pointer()) continue;
      for (base = base.bare();
           base.binary_operator() == CXBinaryOperator_Add || base.kind() == CXCursor_CStyleCastExpr;)
        base = base.operands().front().bare();
      if (base.type().is_pointer() && !bases.insert(unit_.text_of(base.range())).second) return true;
    }
    return false;
  }

  void read_launch(const ParsedLaunch& launch) {
    const Range call = launch.call.range();
    const Range grid = launch.configuration.at(0).range();
    const Range block = launch.configuration.at(1).range();
    kernel_.blocks.insert(constant_text_of(launch.configuration[1]));
    kernel_.is_given_aliases |= passes_one_pointer_twice(launch.call);
    const std::string_view after = unit_.text_from(part_of(call, call.end, call.end));
    const std::size_t semicolon = after.find_first_not_of(" \t\r\n");
    const bool is_plain = launch.is_statement && is_written_out(launch.call) && call.holds(grid) &&
                          grid.end < block.begin && call.holds(block) && unit_.text_of(call).ends_with(')') &&
                          semicolon != std::string::npos && after[semicolon] == ';';
    kernel_.has_other_launches |= !is_plain;
    if (!is_plain) return;
    kernel_.launches.insert({place_of(part_of(call, call.begin, call.end + semicolon + 1)), place_of(grid),
                             place_of(block), place_of(part_of(call, call.end - 1, call.end))});
  }

  const ParsedSource& source_;
  const source::TranslationUnit& unit_;
  TunableKernel& kernel_;
};

}  // namespace

void read_kernel(const ParsedSource& source, TunableKernel& kernel) { KernelReader{source, kernel}.read(); }

}  // namespace gtune::program
