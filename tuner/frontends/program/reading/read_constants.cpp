// Finds the constants that shape a launch, and in which direction each can change without breaking the
// program for other inputs. A run shows only that a value is right for its own input.
#include <fmt/format.h>

#include <algorithm>

#include "tuner/frontends/program/reading/parsed_source.hpp"
#include "tuner/frontends/source/kernels.hpp"

namespace gtune::program {
namespace {

using source::Cursor;
using source::Literal;
using source::Origins;

bool is_index(const Origins& origins) {
  return origins.built_ins.contains("threadIdx") || origins.built_ins.contains("blockIdx");
}

bool is_division(const Cursor& node) {
  const CXBinaryOperatorKind operation = node.binary_operator();
  return operation == CXBinaryOperator_Div || operation == CXBinaryOperator_Shr ||
         operation == CXBinaryOperator_DivAssign || operation == CXBinaryOperator_ShrAssign;
}

/// Whether something is added to this quotient, or it is passed to `ceil`.
bool is_raised(std::span<const Cursor> path) {
  const auto is_ceiling = [](const Cursor& outer) {
    return outer.kind() == CXCursor_CallExpr && outer.name().starts_with("ceil");
  };
  if (!path.back().type().is_integer() && std::ranges::any_of(path, is_ceiling)) return true;
  const auto outer = std::find_if(path.rbegin() + 1, path.rend(),
                                  [&](const Cursor& one) { return !(one.bare() == path.back()); });
  return outer != path.rend() && outer->binary_operator() == CXBinaryOperator_Add &&
         std::ranges::count(outer->operands(), 0.0, &Cursor::constant) == 0;
}

/// What a kernel's code does with the numbers that it is given.
struct KernelArithmetic {
  Origins steps;   ///< Of its loops.
  Origins shared;  ///< The lengths of its shared arrays.
  Origins divisors;
  Origins read;     ///< All its indices.
  Origins checked;  ///< The indices that it compares with a bound.
  std::vector<Origins>
      limits;  ///< What it compares a thread's index in its block with, outside loops' conditions.

  [[nodiscard]] bool checks_bounds() const {
    return std::ranges::all_of(std::array{"blockIdx.x", "blockIdx.y"}, [&](const char* index) {
      return !read.built_ins.contains(index) || checked.built_ins.contains(index);
    });
  }
};

/// Where one launch uses a literal.
struct Roles {
  bool in_grid = false;
  bool in_block = false;
  bool in_template = false;
  bool is_grid_capped = false;
};

class ConstantReader {
 public:
  ConstantReader(const ParsedSource& source, std::vector<TunableConstant>& constants)
      : source_{source}, origins_{source.origins}, constants_{constants} {
    for (const Cursor& function : source.unit.functions()) read_divisions(function);
    for (const Cursor& variable : source.unit.variables()) read_divisions(variable);
  }

  /// Other kernels that share a constant must stay right too, so every launch is read.
  void read_launch(const ParsedLaunch& launch) {
    const KernelArithmetic kernel = arithmetic_of(launch.kernel);
    std::map<Literal, Roles> roles;
    const auto add_roles = [&](const Origins& origins, bool Roles::*role) {
      for (const Literal& literal : origins.literals) {
        Roles& own = roles[literal];
        if (role != nullptr) own.*role = true;
      }
    };
    const Origins grid = origins_.of(launch.configuration.at(0));
    add_roles(grid, &Roles::in_grid);
    if (grid.has_choices) add_roles(grid, &Roles::is_grid_capped);
    add_roles(origins_.of(launch.configuration.at(1)), &Roles::in_block);
    if (launch.configuration.size() > 2) add_roles(origins_.of(launch.configuration[2]), nullptr);
    add_roles(kernel.shared, nullptr);
    for (const Cursor& argument : launch.call.operands().front().bare().operands())
      add_roles(origins_.of(argument), &Roles::in_template);

    for (const auto& [literal, own] : roles) {
      if (!literal.name.empty()) {
        add(launch, kernel, literal.name, {{literal, 0}}, own);
      } else if (literal.value > 1 && (own.in_block || own.in_template || is_whole_grid(launch, literal))) {
        add_equal_literals(launch, kernel, literal, roles);
      }
    }
  }

  void read_named(const std::string& name) {
    const auto add_place = [&](const source::Range& range, const std::string& value) {
      TunableConstant constant{name, value};
      if (std::filesystem::exists(range.file)) constant.places = {{place_of(range)}};
      merge(std::move(constant), true);
    };
    for (const source::Macro& macro : source_.unit.macros()) {
      if (macro.name == name) add_place(macro.body, std::string{source_.unit.text_of(macro.body)});
    }
    const auto add_variable = [&](const Cursor& node) {
      if (node.kind() != CXCursor_VarDecl || node.name() != name || !node.type().is_number() ||
          !node.initializer().exists() || origins_.is_modified(node))
        return;
      const source::Range value = node.initializer().range();
      add_place(value, std::string{source_.unit.text_of(value)});
    };
    std::ranges::for_each(source_.unit.variables(), add_variable);
    for (const Cursor& function : source_.unit.functions()) function.for_each_descendant(add_variable);
  }

 private:
  static bool is_whole_grid(const ParsedLaunch& launch, const Literal& literal) {
    return launch.configuration[0].range() == literal.place;
  }

  void read_divisions(const Cursor& declaration) {
    std::vector<Cursor> divisions;
    std::set<std::string_view> rounded_up;
    declaration.for_each_path([&](std::span<const Cursor> path) {
      if (!is_division(path.back())) return;
      divisions.push_back(path.back());
      // `n % b ? n / b + 1 : n / b` rounds up as a whole.
      if (is_raised(path)) rounded_up.insert(source_.unit.text_of(path.back().range()));
    });
    const bool is_kernel_code =
        source::is_kernel(declaration) || declaration.has_child(CXCursor_CUDADeviceAttr);
    for (const Cursor& division : divisions) {
      const Cursor numerator = division.operands().at(0).bare();
      const Origins above = origins_.of(numerator);
      if (is_index(above) || (is_kernel_code && !division.type().is_integer())) continue;
      const bool is_sum = numerator.binary_operator() == CXBinaryOperator_Add ||
                          numerator.binary_operator() == CXBinaryOperator_Sub;
      const Origins below = origins_.of(division.operands().at(1));
      std::ranges::set_difference(above.literals, below.literals,
                                  std::inserter(numerators_, numerators_.end()));
      for (const Literal& divisor : below.literals) {
        const auto rounds_up = [&](const Literal& term) {
          return term == divisor || (divisor.name.empty() && term.name.empty() &&
                                     (term.value == divisor.value || term.value == divisor.value - 1));
        };
        divisors_.insert(divisor);
        if (!above.depends_on_input) continue;
        input_divisors_.insert(divisor);
        if (!rounded_up.contains(source_.unit.text_of(division.range())) &&
            !(is_sum && std::ranges::any_of(above.literals, rounds_up)))
          truncations_.emplace(divisor, division.range());
      }
    }
  }

  void add_comparison(std::span<const Cursor> path, KernelArithmetic& kernel) const {
    const std::vector<Cursor> sides = path.back().operands();
    for (const std::size_t side : {0U, 1U}) {
      const Origins index = origins_.of(sides.at(side));
      const Origins bound = origins_.of(sides.at(1 - side));
      // A small constant is a lower bound.
      constexpr double kLargestMargin = 16;
      if (!is_index(index) || is_index(bound) ||
          sides[1 - side].constant().value_or(2 * kLargestMargin) <= kLargestMargin)
        continue;
      kernel.checked.add(index);
      if (!index.built_ins.contains("blockIdx") && bound.depends_on_input && bound.built_ins.empty() &&
          !path[path.size() - 2].is_loop())
        kernel.limits.push_back(bound);
    }
  }

  void add_arithmetic(std::span<const Cursor> path, KernelArithmetic& kernel) const {
    const Cursor& node = path.back();
    const CXBinaryOperatorKind operation = node.binary_operator();
    const std::vector<Cursor> operands = node.operands();
    if (node.kind() == CXCursor_VarDecl && node.has_child(CXCursor_CUDASharedAttr)) {
      for (const Cursor& length : operands) kernel.shared.add(origins_.of(length));
    }
    if (node.kind() == CXCursor_MemberRefExpr) kernel.read.add(origins_.of(node));
    if (operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_GE) add_comparison(path, kernel);
    if (is_division(node) && node.type().is_integer() && !is_index(origins_.of(operands.at(0))))
      kernel.divisors.add(origins_.of(operands.at(1)));
    if (std::ranges::none_of(path, &Cursor::is_loop) || operands.size() != 2) return;
    const std::vector<Cursor> terms = operands[1].bare().operands();
    const bool adds_to_itself = operation == CXBinaryOperator_Assign &&
                                operands[1].bare().binary_operator() == CXBinaryOperator_Add &&
                                terms[0].bare().referenced() == operands[0].referenced();
    if (operands[0].kind() != CXCursor_DeclRefExpr || operands[0].type().is_real()) return;
    if (operation == CXBinaryOperator_AddAssign || operation == CXBinaryOperator_SubAssign || adds_to_itself)
      kernel.steps.add(origins_.of(adds_to_itself ? terms[1] : operands[1]));
  }

  [[nodiscard]] KernelArithmetic arithmetic_of(const std::string& name) const {
    KernelArithmetic kernel;
    const auto [first, end] = source_.kernels.equal_range(name);
    for (auto parsed = first; parsed != end; ++parsed) {
      for (const Cursor& function : parsed->second.layout.functions)
        function.for_each_path([&](std::span<const Cursor> path) { add_arithmetic(path, kernel); });
    }
    return kernel;
  }

  void add_equal_literals(const ParsedLaunch& launch, const KernelArithmetic& kernel, const Literal& literal,
                          const std::map<Literal, Roles>& roles) {
    const Roles& own = roles.at(literal);
    std::map<Literal, std::int64_t> offsets{{literal, 0}};
    Roles all = own;
    for (const auto& [other, its] : roles) {
      const std::int64_t offset = other.value - literal.value;
      if (!other.name.empty() || is_whole_grid(launch, literal) || is_whole_grid(launch, other) ||
          (offset != 0 && (offset != -1 || !its.in_grid || other.value < 2)))
        continue;
      offsets[other] = offset;
      all = {all.in_grid || its.in_grid, all.in_block || its.in_block, all.in_template || its.in_template,
             all.is_grid_capped || its.is_grid_capped};
    }
    const std::string kernel_name = identifier_of(launch.kernel);
    add(launch, kernel,
        fmt::format("{}_{}", kernel_name,
                    all.in_block      ? "threads"
                    : all.in_template ? "argument"
                                      : "blocks"),
        offsets, all);
  }

  void add(const ParsedLaunch& launch, const KernelArithmetic& kernel, const std::string& name,
           const std::map<Literal, std::int64_t>& offsets, const Roles& roles) {
    const auto any_in = [&](const std::set<Literal>& some) {
      return std::ranges::any_of(offsets, [&](const auto& one) { return some.contains(one.first); });
    };
    const auto& [first, first_offset] = *offsets.begin();
    TunableConstant constant{name, std::to_string(first.value - first_offset), {}, {launch.kernel}};
    for (const auto& [literal, offset] : offsets) {
      // The preamble with the build's macros exists only in memory.
      if (std::filesystem::exists(literal.place.file))
        constant.places.insert({place_of(literal.place), offset});
      if (const auto division = truncations_.find(literal); division != truncations_.end())
        constant.why_not_larger = division->second.label() + " divides by it without rounding up";
    }
    const bool is_step = any_in(kernel.steps.literals);
    const bool strides_grid = kernel.steps.built_ins.contains("gridDim");
    const bool kernel_follows = is_step || any_in(kernel.divisors.literals) ||
                                (roles.in_grid && strides_grid) ||
                                (roles.in_block && kernel.steps.built_ins.contains("blockDim"));
    const bool grid_follows = roles.in_grid && any_in(divisors_) && !roles.is_grid_capped;
    // The size of the problem is not tuned, and nor is a template argument that only says what to compute.
    const bool is_size = roles.in_grid && (any_in(numerators_) || !(kernel_follows || any_in(divisors_)));
    const bool is_unrelated =
        roles.in_template && !roles.in_grid && !is_step && !any_in(kernel.shared.literals);
    if (!roles.in_block && (is_size || is_unrelated)) return;

    constant.shares_out_work = roles.in_block || is_step || (roles.in_grid && strides_grid);
    if (roles.in_grid && any_in(input_divisors_) && !kernel.checks_bounds())
      constant.why_not_larger = launch.kernel + " does not compare its index with a bound";
    const auto is_foreign = [&](const Origins& limit) { return !any_in(limit.literals); };
    if (!kernel_follows &&
        (!grid_follows || (roles.in_block && std::ranges::any_of(kernel.limits, is_foreign))))
      constant.why_not_smaller = "it may be the most that " + launch.kernel + " can hold";
    merge(std::move(constant), first.is_macro);
  }

  /// A macro that several files define alike is one constant.
  void merge(TunableConstant constant, bool by_name) {
    const auto is_same = [&](const TunableConstant& known) {
      const auto is_shared = [&](const ConstantPlace& place) { return known.places.contains(place); };
      return std::ranges::any_of(constant.places, is_shared) ||
             (known.name == constant.name && known.value == constant.value &&
              (by_name || known.kernels == constant.kernels));
    };
    const auto known = std::ranges::find_if(constants_, is_same);
    if (known == constants_.end()) return constants_.push_back(std::move(constant));
    known->places.merge(constant.places);
    known->kernels.merge(constant.kernels);
    known->shares_out_work |= constant.shares_out_work;
    if (known->why_not_larger.empty()) known->why_not_larger = constant.why_not_larger;
    if (known->why_not_smaller.empty()) known->why_not_smaller = constant.why_not_smaller;
  }

  const ParsedSource& source_;
  const source::OriginFinder& origins_;
  std::vector<TunableConstant>& constants_;
  std::set<Literal> numerators_;
  std::set<Literal> divisors_;
  std::set<Literal> input_divisors_;  ///< Those that divide a number which depends on the input.
  std::map<Literal, source::Range> truncations_;
};

}  // namespace

void read_constants(const ParsedSource& source, const TunablesQuery& query,
                    std::vector<TunableConstant>& constants) {
  ConstantReader reader{source, constants};
  for (const ParsedLaunch& launch : source.launches) reader.read_launch(launch);
  for (const std::string& name : query.constants) reader.read_named(name);
}

}  // namespace gtune::program
