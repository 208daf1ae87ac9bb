#include "tuner/spec/signature_checks.hpp"

#include <fmt/format.h>

#include "tuner/expression/to_cpp.hpp"
#include "tuner/spec/scope.hpp"
#include "tuner/spec/spec_job.hpp"
#include "tuner/spec/types.hpp"

namespace gtune::spec {
namespace {

using expression::cpp_literal;

/// In C++11, and with names that no macro of the user's has. What the spec gives has a size and a kind: 'f'
/// for float or double, 'o' for another number, 'F' and 'O' for pointers to those, 'n' for nullptr, 's' for a
/// struct, and '?' for anything. Whole numbers may be read in other widths, as packed pixels are.
constexpr std::string_view kSignatureTools = R"(
template <class gtune_T> struct gtune_plain { enum { gtune_real = 0, gtune_whole = 0 }; };
template <> struct gtune_plain<float> { enum { gtune_real = 4, gtune_whole = 0 }; };
template <> struct gtune_plain<double> { enum { gtune_real = 8, gtune_whole = 0 }; };
template <> struct gtune_plain<int> { enum { gtune_real = 0, gtune_whole = 1 }; };
template <> struct gtune_plain<unsigned> : gtune_plain<int> {};
template <> struct gtune_plain<short> : gtune_plain<int> {};
template <> struct gtune_plain<unsigned short> : gtune_plain<int> {};
template <> struct gtune_plain<long> : gtune_plain<int> {};
template <> struct gtune_plain<unsigned long> : gtune_plain<int> {};
template <> struct gtune_plain<long long> : gtune_plain<int> {};
template <> struct gtune_plain<unsigned long long> : gtune_plain<int> {};
template <> struct gtune_plain<unsigned char> : gtune_plain<int> {};
template <> struct gtune_plain<signed char> : gtune_plain<int> {};
template <class gtune_T> struct gtune_plain<const gtune_T> : gtune_plain<gtune_T> {};
template <class gtune_T, char gtune_K, int gtune_B> struct gtune_takes {
  enum { gtune_yes = gtune_K == '?' || (sizeof(gtune_T) == gtune_B &&
                     (gtune_K == 's' || gtune_K == (gtune_plain<gtune_T>::gtune_real != 0 ? 'f' : 'o'))) };
};
template <class gtune_T, char gtune_K, int gtune_B> struct gtune_takes<gtune_T*, gtune_K, gtune_B> {
  enum { gtune_real = gtune_plain<gtune_T>::gtune_real };
  enum { gtune_yes = gtune_K == '?' || gtune_K == 'n' || (gtune_K == 'O' && gtune_real == 0) ||
                     (gtune_K == 'F' && (gtune_real != 0 ? gtune_real == gtune_B : !gtune_plain<gtune_T>::gtune_whole)) };
};

template <bool> struct gtune_if {};
template <> struct gtune_if<true> { typedef int gtune_type; };
template <char gtune_K, int gtune_B> struct gtune_given {
  template <class gtune_T, typename gtune_if<!__is_class(gtune_T) && !__is_union(gtune_T) &&
                                             gtune_takes<gtune_T, gtune_K, gtune_B>::gtune_yes>::gtune_type = 0>
  operator gtune_T() const;
};
template <class gtune_M> struct gtune_anything : gtune_given<'?', 0> {};
template <class gtune_S, class... gtune_M> auto gtune_builds(gtune_S*, gtune_M... gtune_m) -> decltype(gtune_S{gtune_m...}, char());
int gtune_builds(...);
// Only a plain struct of plain members shows them.
template <class gtune_S, class... gtune_M> struct gtune_has_members {
  enum { gtune_yes = !__is_aggregate(gtune_S) || sizeof(gtune_builds((gtune_S*)0, gtune_anything<gtune_M>()...)) != 1 ||
                     sizeof(gtune_builds((gtune_S*)0, gtune_M()...)) == 1 };
};

template <int gtune_I, class... gtune_A> struct gtune_nth { typedef int gtune_type; };
template <class gtune_T, class... gtune_A> struct gtune_nth<0, gtune_T, gtune_A...> { typedef gtune_T gtune_type; };
template <int gtune_I, class gtune_T, class... gtune_A>
struct gtune_nth<gtune_I, gtune_T, gtune_A...> : gtune_nth<gtune_I - 1, gtune_A...> {};
template <class... gtune_A> struct gtune_signature {
  enum { gtune_count = sizeof...(gtune_A) };
  template <int gtune_I> struct gtune_at : gtune_nth<gtune_I, gtune_A...> {};
};
template <class... gtune_A> gtune_signature<gtune_A...> gtune_signature_of(void (*)(gtune_A...));
)";

struct Given {
  char kind = '?';
  std::size_t bytes = 0;
  std::string description;
};

Given given_by(const Spec& spec, const Argument& argument, const Frame& frame) {
  const auto is_real = [](ElementType type) {
    return type == ElementType::kF32 || type == ElementType::kF64;
  };
  if (const auto* scalar = std::get_if<Scalar>(&argument.form)) {
    const ElementType type = type_in(scalar->type, frame);
    return {is_real(type) ? 'f' : 'o', element_bytes(type), cpp_name_of(type)};
  }
  const auto* pointer = std::get_if<Pointer>(&argument.form);
  if (pointer == nullptr)
    return {'s', bytes_of(argument, frame), fmt::format("{} bytes", bytes_of(argument, frame))};
  if (!pointer->buffer) return {'n', 0, "a pointer"};
  const ElementType type = type_in(spec.buffers[*pointer->buffer].type, frame);
  return {is_real(type) ? 'F' : 'O', element_bytes(type), "a pointer to " + cpp_name_of(type)};
}

void add_leaves(const Spec& spec, const Argument& argument, const Frame& frame, std::vector<Given>& leaves) {
  const auto* members = std::get_if<std::vector<Argument>>(&argument.form);
  if (members == nullptr) return leaves.push_back(given_by(spec, argument, frame));
  for (const Argument& member : *members) add_leaves(spec, member, frame, leaves);
}

/// Tests of `type`, each with what the spec gives.
std::vector<std::pair<std::string, std::string>> tests_of(const Spec& spec, const Argument& argument,
                                                          const Frame& frame, const std::string& type) {
  constexpr std::size_t kMostLeaves = 64;
  const Given whole = given_by(spec, argument, frame);
  std::vector tests{
      std::pair{fmt::format("gtune_takes<{}, '{}', {}>", type, whole.kind, whole.bytes), whole.description}};
  std::vector<Given> leaves;
  add_leaves(spec, argument, frame, leaves);
  // T1 gives a struct as its bytes.
  if (whole.kind != 's' || spec.is_t1 || leaves.size() > kMostLeaves) return tests;
  std::string members;
  std::vector<std::string> descriptions;
  for (const Given& leaf : leaves) {
    members += fmt::format(", gtune_given<'{}', {}>", leaf.kind, leaf.bytes);
    descriptions.push_back(leaf.description);
  }
  tests.emplace_back(fmt::format("gtune_has_members<{}{}>", type, members),
                     fmt::format("[{}]", fmt::join(descriptions, ", ")));
  return tests;
}

std::string checks_of(const Spec& spec, const Launch& launch, const Frame& frame, std::size_t number) {
  const std::size_t colon = launch.origin.rfind(':');
  const bool has_line = launch.origin != spec.file.string();
  const std::string line = fmt::format("#line {} {}\n", has_line ? launch.origin.substr(colon + 1) : "1",
                                       cpp_literal(spec.file.filename().string()));
  const std::string signature = fmt::format("gtune_kernel_{}", number);
  const std::string miscounted = fmt::format("{}::gtune_count != {}", signature, launch.arguments.size());
  std::string text = fmt::format("{}typedef decltype(gtune_signature_of(&{})) {};\n", line,
                                 kernel_of(spec, launch, frame), signature);
  text += fmt::format("{}static_assert(!({}), \"the kernel does not take {} arguments\");\n", line,
                      miscounted, launch.arguments.size());
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string type = fmt::format("{}::gtune_at<{}>::gtune_type", signature, i);
    for (const auto& [test, given] : tests_of(spec, launch.arguments[i], frame, type)) {
      const std::string message = fmt::format("argument {}, {}, is {} in the spec, but not in the kernel",
                                              i + 1, launch.arguments[i].label, given);
      text += fmt::format("{}static_assert({} || {}::gtune_yes, {});\n", line, miscounted, test,
                          cpp_literal(message));
    }
  }
  return text;
}

}  // namespace

std::string signature_checks(const Spec& spec, const Program& program, const Frame& frame) {
  std::string text{kSignatureTools};
  for (std::size_t i = 0; i < program.launches.size(); ++i)
    text += checks_of(spec, program.launches[i], frame, i);
  return text;
}

}  // namespace gtune::spec
