#include "tuner/frontends/spec/spec_space.hpp"

#include <algorithm>

#include "tuner/frontends/spec/partial_rule.hpp"
#include "tuner/frontends/spec/scope.hpp"

namespace gtune::spec {
namespace {

class RuleLookahead final : public Lookahead {
 public:
  RuleLookahead(const Expression& test, const OpenParameters& open, Frame& frame)
      : rule_{test, open}, frame_{frame} {}

  [[nodiscard]] bool may_hold() const override {
    constexpr std::int64_t kStepsForBounds = 200;
    frame_.steps += kStepsForBounds;
    return rule_.may_hold(frame_);
  }
  void append_state(std::string& state) const override { rule_.append_state(frame_, state); }

 private:
  PartialRule rule_;
  Frame& frame_;
};

std::vector<Datum> values_to_try(const Variable& parameter, const Overrides& overrides) {
  std::vector<Datum> values = parameter.values;
  if (const auto numbers = overrides.parameters.find(parameter.name); numbers != overrides.parameters.end())
    values.assign(numbers->second.begin(), numbers->second.end());
  if (const auto words = overrides.words.find(parameter.name); words != overrides.words.end()) {
    std::erase_if(values, [&](const Datum& value) {
      return std::ranges::count(words->second, gtune::to_text(value_of(value))) == 0;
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
      add_reads(rule.test.tree(), rules.emplace_back(Rule{rule.name}).reads);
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
    return std::make_unique<RuleLookahead>(spec_.constraints[rule].test, values, frame_);
  }

 private:
  /// Adds the parameters in the order of the text, so that parts of the rule can be computed early.
  void add_reads(const expression::Node& node, std::vector<std::size_t>& reads) const {
    if (node.kind == expression::Node::Kind::kName && is_parameter_slot(spec_, node.slot) &&
        std::ranges::count(reads, node.slot - first_slot_) == 0)
      reads.push_back(node.slot - first_slot_);
    for (const expression::Node& operand : node.operands) add_reads(operand, reads);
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

}  // namespace gtune::spec
