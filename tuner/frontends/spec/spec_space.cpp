#include "tuner/frontends/spec/spec_space.hpp"

#include <algorithm>
#include <utility>

#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {
namespace {

constexpr std::int64_t kMaxPoints = 1'000'000'000'000'000'000;

std::vector<Datum> values_to_try(const Variable& parameter, const Overrides& overrides) {
  std::vector<Datum> values = parameter.values;
  if (const auto numbers = overrides.parameters.find(parameter.name); numbers != overrides.parameters.end())
    values.assign(numbers->second.begin(), numbers->second.end());
  if (const auto words = overrides.words.find(parameter.name); words != overrides.words.end()) {
    std::erase_if(values, [&](const Datum& value) {
      return std::ranges::count(words->second, plain_text(value)) == 0;
    });
  }
  return values;
}

class SpecSpace final : public ConstrainedSpace {
 public:
  SpecSpace(const Spec& spec, Frame frame, const Overrides& overrides)
      : spec_{spec}, frame_{std::move(frame)}, first_slot_{slot_of_parameter(spec, 0)} {
    variant = spec.name;
    std::int64_t points = 1;
    for (const Variable& parameter : spec.parameters) {
      Choice choice{parameter.name, {}, value_of(frame_.values[first_slot_ + parameters.size()])};
      std::ranges::transform(values_.emplace_back(values_to_try(parameter, overrides)),
                             std::back_inserter(choice.values), value_of);
      if (__builtin_mul_overflow(points, std::ssize(choice.values), &points) || points > kMaxPoints)
        refuse(spec.file.string(), "its parameters make more than 10^18 configurations");
      parameters.push_back(std::move(choice));
    }
    for (const spec::Rule& rule : spec.constraints)
      add_parameters(rule.test.tree(), rules.emplace_back(Rule{rule.name}).reads);
  }

  void assign(std::size_t parameter, std::size_t value) override {
    frame_.values[first_slot_ + parameter] = values_[parameter][value];
  }
  bool holds(std::size_t rule) override { return spec_.constraints[rule].test.holds(frame_); }
  [[nodiscard]] std::int64_t steps() const override { return frame_.steps; }
  [[noreturn]] void refuse_rule(std::size_t rule, std::string_view reason) const override {
    spec_.constraints[rule].test.refuse(reason);
  }

  std::unique_ptr<Lookahead> lookahead(std::size_t rule, const std::set<std::size_t>& open) override {
    OpenParameters values;
    for (const std::size_t parameter : open) values[first_slot_ + parameter] = &values_[parameter];
    return lookahead_for(spec_.constraints[rule].test, values, frame_);
  }

 private:
  /// Adds the parameters in the order of the text, so that parts of the rule can be computed early.
  void add_parameters(const expression::Node& node, std::vector<std::size_t>& reads) const {
    if (node.kind == expression::Node::Kind::kName && is_parameter_slot(spec_, node.slot) &&
        std::ranges::count(reads, node.slot - first_slot_) == 0)
      reads.push_back(node.slot - first_slot_);
    for (const expression::Node& operand : node.operands) add_parameters(operand, reads);
  }

  const Spec& spec_;
  Frame frame_;
  std::size_t first_slot_;
  std::vector<std::vector<Datum>> values_;
};

}  // namespace

std::unique_ptr<ConstrainedSpace> space_of(const Spec& spec, Frame frame, const Overrides& overrides) {
  return std::make_unique<SpecSpace>(spec, std::move(frame), overrides);
}

Space SpecFamily::space(const Workload& workload, const DeviceInfo& device) const {
  if (device.kind == DeviceKind::kCpu) return {};
  VariantSpace variant{this->variant(), spec_.program.launches.front().kernel};
  for (const Variable& variable : spec_.parameters) {
    Parameter& parameter = variant.parameters.emplace_back(
        Parameter{.name = variable.name, .min = INT64_MIN, .max = INT64_MAX, .words = words_of(variable)});
    if (variable.default_value) parameter.summary = "default " + plain_text(*variable.default_value);
    if (parameter.words.empty())
      std::ranges::transform(variable.values, std::back_inserter(parameter.values), &Datum::whole);
  }
  for (const Rule& rule : spec_.constraints) {
    variant.constraints.push_back({rule.name, [this, &rule, workload, device](const Config& config) {
                                     Frame values = frame_of(spec_, workload, config, device.processors);
                                     return rule.test.holds(values);
                                   }});
  }
  return {variant};
}

Enumeration SpecFamily::configurations(const Workload& workload, const DeviceInfo& device,
                                       const Overrides& overrides, const Listing& listing) const {
  Enumeration space =
      enumerate(*space_of(spec_, frame_of(spec_, workload, {}, device.processors), overrides), listing);
  for (Config& config : space.valid) config["variant"] = variant();
  return space;
}

const Config& SpecFamily::defaults() const {
  if (defaults_) return *defaults_;
  const Workload workload = first_workload(spec_);
  Spec narrowed = spec_;
  Config chosen{{"variant", variant()}};
  for (Variable& parameter : narrowed.parameters) {
    if (parameter.default_value) parameter.values = {*parameter.default_value};
    chosen[parameter.name] = value_of(parameter.values.front());
  }
  const auto can_run = [&](const Config& config) { return job(workload, config).refusal.empty(); };
  if (can_run(chosen)) return defaults_.emplace(std::move(chosen));
  for (const Spec* space : {&std::as_const(narrowed), spec_.is_t1 ? &spec_ : &narrowed}) {
    const std::vector<Config> valid =
        enumerate(*space_of(*space, frame(workload, {}), {}), {.most = 1000}).valid;
    const auto first = std::ranges::find_if(valid, can_run);
    if (first == valid.end()) continue;
    chosen = *first;
    chosen["variant"] = variant();
    break;
  }
  return defaults_.emplace(std::move(chosen));
}

}  // namespace gtune::spec
