#include "kernels/reduce/from_records.hpp"

namespace gtune::reduce {
namespace {

template <class Enum>
std::optional<Enum> named_in(const Values& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : from_name<Enum>(to_text(found->second));
}

}  // namespace

std::vector<Setting> op_settings() {
  constexpr auto kOps = names_of(Op{});
  return {{"op", "what is computed", "sum", {kOps.begin(), kOps.end()}},
          {"deterministic", "1 keeps only configurations whose bits are the same in every run", 0, {}, 0, 1}};
}

Problem problem_of(const Workload& workload) {
  return {workload.precision, named_in<Op>(workload.settings, "op").value_or(Op::kSum),
          workload.size.elements()};
}

bool is_deterministic(const Workload& workload) {
  return integer_or(workload.settings, "deterministic", 0) != 0;
}

ElementType result_type(const Workload& workload) {
  if (problem_of(workload).op != Op::kSum) return workload.precision;
  if (workload.precision == ElementType::kU8) return ElementType::kU64;
  return workload.precision == ElementType::kF64 ? ElementType::kF64 : ElementType::kF32;
}

}  // namespace gtune::reduce
