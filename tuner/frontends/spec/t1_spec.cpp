// Reads T1, the tuning format that Kernel Tuner and KTT share, as it is used in real files.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "db/records/json_support.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

constexpr std::array kAxes{"X", "Y", "Z"};

/// An element type, and how many of them make one of the file's elements.
std::pair<ElementType, std::int64_t> element_of(const Json& argument) {
  const auto name = argument.at("Type").get<std::string>();
  if (name == "custom") return {ElementType::kU8, argument.at("TypeSize").get<std::int32_t>()};
  if (const auto type = type_named(name)) return {*type, 1};
  for (const std::string scalar : {"half", "float", "double"}) {
    for (const int lanes : {2, 3, 4, 8, 16}) {
      if (name == scalar + std::to_string(lanes)) return {type_named(scalar).value(), lanes};
    }
  }
  throw std::invalid_argument{fmt::format("the type '{:.60}' is not known", name)};
}

std::string text_of(const Json& json) { return json.is_string() ? json.get<std::string>() : json.dump(); }

Datum datum_of(const Json& json) {
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_boolean()) return Datum::truth(json.get<bool>());
  return json.is_number() ? Datum{json.get<double>()} : Datum{json.get<std::string>()};
}

/// Returns a list. A single value is treated as a list of one item.
Json list_in(const Json& parent, const char* key) {
  const Json member = parent.value(key, Json{});
  return member.is_array() ? member : member.is_null() ? Json::array() : Json::array({member});
}

class T1Reader {
 public:
  explicit T1Reader(Spec& spec) : spec_{spec}, origin_{spec.file.string()} {}

  void read() try {
    const Json file = Json::parse(spec_.text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > expression::kMaxNesting) throw std::invalid_argument{"it is nested too deeply"};
      return true;
    });
    if (!file.contains("ConfigurationSpace"))
      throw std::invalid_argument{
          "it is no T1 spec: it lacks ConfigurationSpace. `gtune import` reads results"};
    read_space(file.at("ConfigurationSpace"));
    read_kernel(file.at("KernelSpecification"));
    check_objective(file);
    read_search(file);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    refuse(origin_, cause_of(error));
  }

 private:
  /// Parsed JSON has no line numbers, so this looks for the first line that quotes the text.
  void move_to(const Json& quoted) {
    const std::size_t at = spec_.text.find(quoted.dump(), searched_);
    origin_ = spec_.file.string();
    if (at != std::string::npos)
      origin_ += fmt::format(":{}", 1 + std::ranges::count(std::string_view{spec_.text}.substr(0, at), '\n'));
  }

  Expression expression_of(const std::string& text, Scope scope = Scope::kConfiguration) const {
    return {text, names_in(scope, spec_), origin_};
  }

  void read_space(const Json& space) {
    for (const Json& entry : space.at("TuningParameters")) {
      move_to(entry.at("Name"));
      Frame nothing;
      const Datum values = Expression{text_of(entry.at("Values")), {}, origin_}(nothing);
      Variable parameter{entry.at("Name").get<std::string>(), origin_, values.list()};
      if (entry.contains("Default")) parameter.default_value = datum_of(entry.at("Default"));
      add_variable(spec_, spec_.parameters, std::move(parameter));
    }
    for (const Json& entry : list_in(space, "Conditions")) {
      move_to(entry.at("Expression"));
      const auto test = entry.at("Expression").get<std::string>();
      spec_.constraints.push_back({test, expression_of(test)});
    }
  }

  void read_kernel(const Json& kernel) {
    searched_ = spec_.text.find("\"KernelSpecification\"");
    move_to("Language");
    if (const auto language = kernel.value("Language", "CUDA"); language != "CUDA")
      throw std::invalid_argument{fmt::format("gtune tunes CUDA, not {:.60}", language)};
    spec_.program.source = spec_.file.parent_path() / kernel.at("KernelFile").get<std::string>();
    for (const Json& option : list_in(kernel, "CompilerOptions")) {
      if (auto text = option.get<std::string>(); !text.empty()) spec_.options.push_back(std::move(text));
    }
    Datum::List sides;
    for (const Json& side : list_in(kernel, "ProblemSize")) sides.push_back(datum_of(side));
    spec_.problem_size = sides;
    // Kernels that are written for Kernel Tuner test this to leave out their own defaults.
    if (!sides.empty()) spec_.macros.emplace("kernel_tuner", expression_of("1"));

    move_to(kernel.at("KernelName"));
    Launch launch{kernel.at("KernelName").get<std::string>(), origin_};
    require_harmless(launch.kernel, origin_);
    read_geometry(kernel, launch);
    shared_bytes_ = kernel.value("SharedMemory", Json{}).is_null() ? "0" : text_of(kernel.at("SharedMemory"));
    for (const Json& argument : list_in(kernel, "Arguments")) read_argument(argument, launch);
    launch.shared_bytes = expression_of(shared_bytes_);
    spec_.program.launches.push_back(std::move(launch));
    for (const Json& answer : list_in(kernel, "ReferenceArguments")) read_answer(answer);

    spec_.precisions = {precision_of_buffers(spec_)};
    spec_.sizes = {size_of(sides)};
    spec_.modes = {MemoryMode::kDevice};
  }

  /// The size is only a label: the problem's first two dimensions, or else the first output's length.
  Size size_of(const Datum::List& sides) const {
    if (!sides.empty() && std::ranges::all_of(sides, &Datum::is_integer))
      return {sides[0].whole(), sides.size() > 1 ? sides[1].whole() : 1};
    const auto output = std::ranges::find_if(spec_.buffers, &Buffer::is_output);
    Frame nothing;
    return {output == spec_.buffers.end() ? 1 : std::min<std::int64_t>(output->size.whole(nothing), 1 << 30),
            1};
  }

  void read_geometry(const Json& kernel, Launch& launch) {
    for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
      move_to("LocalSize");
      const std::string block = block_of(kernel, axis);
      launch.block.push_back(expression_of(block));
      launch.grid.push_back(expression_of(is_for_kernel_tuner()
                                              ? grid_from_problem(kernel, axis, block)
                                              : grid_from_global_size(kernel, axis, block)));
    }
  }

  /// Kernel Tuner never reads LocalSize or GlobalSize, so in its files those are often wrong.
  [[nodiscard]] bool is_for_kernel_tuner() const { return !spec_.problem_size.list().empty(); }

  [[nodiscard]] std::string block_of(const Json& kernel, std::size_t axis) const {
    std::string conventional = "block_size_" + lower_case(kAxes.at(axis));
    if (is_for_kernel_tuner() && std::ranges::count(spec_.parameters, conventional, &Variable::name) > 0)
      return conventional;
    return text_of(kernel.at("LocalSize").value(kAxes.at(axis), Json(1)));
  }

  std::string grid_from_global_size(const Json& kernel, std::size_t axis, const std::string& block) {
    move_to("GlobalSize");
    std::string size = text_of(kernel.at("GlobalSize").value(kAxes.at(axis), Json(1)));
    const std::string type = kernel.value("GlobalSizeType", "CUDA");
    if (type == "CUDA" || type == "Vulkan") return size;
    if (type != "OpenCL")
      throw std::invalid_argument{
          fmt::format("the GlobalSizeType '{:.60}' is not CUDA, OpenCL or Vulkan", type)};
    return fmt::format("-(-({}) // ({}))", size, block);
  }

  /// As in Kernel Tuner, an empty list of divisors means the block size, and each term is truncated to an
  /// integer.
  std::string grid_from_problem(const Json& kernel, std::size_t axis, const std::string& block) {
    const auto integer = [](const std::string& term) {
      return term.find_first_of("/.") == std::string::npos ? "(" + term + ")" : "int(" + term + ")";
    };
    const std::string key = std::string{"GridDiv"} + kAxes.at(axis);
    move_to(key);
    std::vector<std::string> divisors;
    for (const Json& divisor : list_in(kernel, key.c_str())) {
      if (const std::string term = text_of(divisor); !term.empty()) divisors.push_back(integer(term));
    }
    if (divisors.empty()) divisors = {integer(block)};
    const Datum::List& problem = spec_.problem_size.list();
    const std::string side = axis < problem.size() ? plain_text(problem[axis]) : "1";
    return fmt::format("-(-{} // ({}))", integer(side), fmt::join(divisors, " * "));
  }

  /// Here a parameter's name stands for all its values.
  std::int64_t length_of(const Json& argument) const {
    Frame frame = frame_of(spec_, {});
    for (std::size_t i = 0; i < spec_.parameters.size(); ++i)
      frame.values[slot_of_parameter(spec_, i)] = spec_.parameters[i].values;
    return expression_of(text_of(argument.at("Size"))).whole(frame);
  }

  Fill fill_of(const Json& argument) const {
    const auto kind = argument.value("FillType", "Constant");
    if (kind == "Constant") return expression_of(text_of(argument.value("FillValue", Json(0))), Scope::kFill);
    if (kind == "Generator") return expression_of(text_of(argument.at("DataSource")), Scope::kFill);
    if (kind == "BinaryRaw") return spec_.file.parent_path() / argument.at("DataSource").get<std::string>();
    if (kind != "Random") {
      throw std::invalid_argument{fmt::format(
          "the FillType '{:.60}' is not read; use Constant, Random, Generator or BinaryRaw", kind)};
    }
    if (argument.value("FillValue", 0.0) <= 0) return RandomFill{};
    return RandomFill{
        std::pair{expression_of("0"), expression_of(text_of(argument.at("FillValue")), Scope::kFill)}};
  }

  void read_argument(const Json& argument, Launch& launch) {
    const auto name = argument.value("Name", fmt::format("argument{}", launch.arguments.size() + 1));
    move_to(name);
    require_harmless(name, origin_);
    const auto [type, lanes] = element_of(argument);
    const auto memory = argument.at("MemoryType").get<std::string>();
    if (memory == "Scalar") {
      const Argument one{Scalar{type, expression_of(text_of(argument.at("FillValue")))}, name};
      launch.arguments.push_back(
          lanes == 1 ? one : Argument{std::vector(std::clamp<std::int64_t>(lanes, 1, 4096), one), name});
      return;
    }
    if (memory == "Local") {
      shared_bytes_ += fmt::format(" + ({}) * {}", text_of(argument.at("Size")), lanes * element_bytes(type));
      return;
    }
    if (memory != "Vector" && memory != "Symbol")
      throw std::invalid_argument{fmt::format("the MemoryType '{:.60}' is not known", memory)};
    const std::string size = argument.contains("Size") ? std::to_string(length_of(argument)) : "1";
    Buffer buffer{name,
                  origin_,
                  BufferRole::kConstant,
                  type,
                  expression_of(fmt::format("{} * {}", size, lanes)),
                  fill_of(argument)};
    if (memory == "Symbol" || argument.value("MemType", "") == "Constant") spec_.buffers.push_back(buffer);
    if (memory == "Symbol") return;
    // Kernels add into what these files call WriteOnly, so every output starts from its fill.
    const bool is_output =
        argument.value("Output", Json(0)) == 1 || argument.value("AccessType", "ReadWrite") != "ReadOnly";
    buffer.role = is_output ? BufferRole::kInOut : BufferRole::kIn;
    launch.arguments.push_back({Pointer{spec_.buffers.size()}, name});
    spec_.buffers.push_back(std::move(buffer));
  }

  void read_answer(const Json& answer) {
    move_to(answer.at("Name"));
    const auto target = std::ranges::find_if(spec_.buffers, [&](const Buffer& buffer) {
      return buffer.is_output() && answer.at("TargetName") == buffer.name;
    });
    if (target == spec_.buffers.end()) throw std::invalid_argument{"its TargetName is no output"};
    target->answer = fill_of(answer);
    // KTT compares integers exactly, whatever the threshold.
    if (!answer.contains("ValidationThreshold") || is_integer(std::get<ElementType>(target->type))) return;
    const auto threshold = answer.at("ValidationThreshold").get<double>();
    const std::string method = answer.value("ValidationMethod", "SideBySideComparison");
    if (method == "SideBySideComparison") {
      target->absolute_tolerance = threshold;
    } else if (method == "SideBySideRelativeComparison") {
      target->tolerance = threshold;
    } else if (method == "AbsoluteDifference") {
      // This threshold bounds the sum of all differences. An element's share of it is ignored if it is below
      // KTT's default, which only allows for rounding.
      constexpr double kDefaultOfKtt = 1e-4;
      Frame nothing;
      const double share = threshold / static_cast<double>(elements_of(*target, nothing));
      if (share >= kDefaultOfKtt) target->absolute_tolerance = share;
    } else {
      throw std::invalid_argument{fmt::format("the ValidationMethod '{:.60}' is not known", method)};
    }
  }

  /// A rate of fixed work, such as GFLOP/s, has the same winner as time.
  void check_objective(const Json& file) {
    searched_ = 0;
    move_to("Objective");
    const std::string objective = file.value("General", Json::object()).value("Objective", "time");
    const std::string name = lower_case(objective);
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (name.ends_with("time") || ((has("flop") || has("b/s")) && !has("/w") && !has("/j"))) return;
    throw std::invalid_argument{
        fmt::format("its Objective is '{:.60}', but a sweep minimizes time; remove that, and for energy give "
                    "--objective energy",
                    objective)};
  }

  void read_search(const Json& file) {
    searched_ = 0;
    move_to("Budget");
    const auto search = file.value("Search", Json::object()).value("Name", "");
    if (search == "Deterministic" || search == "brute_force") spec_.strategy = Strategy::kExhaustive;
    if (search == "Random" || search == "random_sample") spec_.strategy = Strategy::kRandom;
    for (const Json& budget : list_in(file, "Budget")) {
      const auto amount = budget.at("BudgetValue").get<double>();
      if (amount <= 0 || amount >= 1e15) throw std::invalid_argument{"a BudgetValue must be above 0"};
      if (budget.at("Type") == "TuningDuration") spec_.budget.seconds = amount;
      if (budget.at("Type") == "ConfigurationCount") spec_.budget.configs = std::llround(std::ceil(amount));
      if (budget.at("Type") == "ConfigurationFraction") spec_.budget_fraction = std::min(amount, 1.0);
    }
  }

  Spec& spec_;
  std::string origin_;
  std::size_t searched_ = 0;  ///< Where move_to starts to look.
  std::string shared_bytes_;
};

}  // namespace

void read_t1(Spec& spec) { T1Reader{spec}.read(); }

}  // namespace gtune::spec
