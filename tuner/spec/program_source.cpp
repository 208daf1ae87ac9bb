#include "tuner/spec/program_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "db/records/hash.hpp"
#include "tuner/expression/to_cpp.hpp"
#include "tuner/spec/scope.hpp"
#include "tuner/spec/spec_file.hpp"
#include "tuner/spec/spec_job.hpp"
#include "tuner/spec/types.hpp"

namespace gtune::spec {
namespace {

using expression::cpp_literal;

/// In C++11, and with names that no macro of the user's has. A kind is 'p' for a pointer, 'f' for float or
/// double, and 'o' for any other; `points_to` is the size of such a pointee, and else 0.
constexpr std::string_view kSignatureTools = R"(
template <class gtune_T> struct gtune_real { enum { gtune_bytes = 0 }; };
template <> struct gtune_real<float> { enum { gtune_bytes = 4 }; };
template <> struct gtune_real<double> { enum { gtune_bytes = 8 }; };
template <class gtune_T> struct gtune_real<const gtune_T> : gtune_real<gtune_T> {};
template <class gtune_T> struct gtune_traits {
  enum { gtune_bytes = sizeof(gtune_T), gtune_kind = gtune_real<gtune_T>::gtune_bytes != 0 ? 'f' : 'o', gtune_points_to = 0 };
};
template <class gtune_T> struct gtune_traits<gtune_T*> {
  enum { gtune_bytes = 8, gtune_kind = 'p', gtune_points_to = gtune_real<gtune_T>::gtune_bytes };
};
template <int gtune_I, class... gtune_A> struct gtune_nth : gtune_traits<char[3]> {};
template <class gtune_T, class... gtune_A> struct gtune_nth<0, gtune_T, gtune_A...> : gtune_traits<gtune_T> {};
template <int gtune_I, class gtune_T, class... gtune_A>
struct gtune_nth<gtune_I, gtune_T, gtune_A...> : gtune_nth<gtune_I - 1, gtune_A...> {};
template <class... gtune_A> struct gtune_signature {
  enum { gtune_count = sizeof...(gtune_A) };
  template <int gtune_I> struct gtune_at : gtune_nth<gtune_I, gtune_A...> {};
};
template <class... gtune_A> gtune_signature<gtune_A...> gtune_signature_of(void (*)(gtune_A...));
)";

bool is_real(ElementType type) { return type == ElementType::kF32 || type == ElementType::kF64; }

/// The test, and what the spec gives.
std::pair<std::string, std::string> check_of(const Spec& spec, const Argument& argument, const Frame& frame) {
  const std::string size = fmt::format("{{0}}::gtune_bytes == {}", bytes_of(argument, frame));
  if (const auto* scalar = std::get_if<Scalar>(&argument.form)) {
    const ElementType type = type_in(scalar->type, frame);
    return {fmt::format("{} && {{0}}::gtune_kind == '{}'", size, is_real(type) ? 'f' : 'o'),
            cpp_name_of(type)};
  }
  const auto* pointer = std::get_if<Pointer>(&argument.form);
  if (pointer == nullptr) return {size, fmt::format("{} bytes", bytes_of(argument, frame))};
  if (!pointer->buffer) return {"{0}::gtune_kind == 'p'", "a pointer"};
  const ElementType type = type_in(spec.buffers[*pointer->buffer].type, frame);
  return {
      fmt::format("{{0}}::gtune_kind == 'p' && ({{0}}::gtune_points_to == 0 || {{0}}::gtune_points_to == {})",
                  is_real(type) ? element_bytes(type) : 0),
      "a pointer to " + cpp_name_of(type)};
}

/// Errors come with the spec's own line.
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
    const auto [test, given] = check_of(spec, launch.arguments[i], frame);
    const std::string message = fmt::format("argument {}, {}, is {} in the spec, but not in the kernel",
                                            i + 1, launch.arguments[i].label, given);
    text += fmt::format("{}static_assert({} || ({}), {});\n", line, miscounted,
                        fmt::format(fmt::runtime(test), fmt::format("{}::gtune_at<{}>", signature, i)),
                        cpp_literal(message));
  }
  return text;
}

}  // namespace

ProgramSource::ProgramSource(const Spec& spec, const Program& program)
    : spec_{spec},
      program_{program},
      flags_{build_flags(spec, program.source)},
      file_{program.source, flags_.includes} {
  for (const auto& [name, value] : definitions(frame_of(spec, first_workload(spec)))) {
    const auto assignment = file_.assignment_of(name);
    if (assignment && assignment->is_in_header)
      refuse(assignment->place, fmt::format("this header sets {0} itself, so it cannot be tuned; make it a "
                                            "#define, alone inside #ifndef {0}",
                                            name));
  }
}

std::string ProgramSource::hash() const {
  return hash_text(fmt::format("{}\n{}\n{}", file_.hash(), flags_.preamble, fmt::join(flags_.options, " ")));
}

bool ProgramSource::is_given(const Variable& parameter) const {
  return parameter.is_macro.value_or(file_.can_be_given(parameter.name));
}

Definitions ProgramSource::definitions(Frame frame) const {
  Definitions definitions;
  for (std::size_t i = 0; i < spec_.parameters.size(); ++i) {
    if (is_given(spec_.parameters[i]))
      definitions[spec_.parameters[i].name] =
          gtune::to_text(value_of(frame.values[slot_of_parameter(spec_, i)]));
  }
  for (const auto& [name, value] : spec_.macros)
    require_harmless(definitions[name] = gtune::to_text(value_of(value(frame))), value.origin());
  return definitions;
}

Source ProgramSource::source(const Frame& frame) const {
  const Definitions values = definitions(frame);
  Source source{.options = flags_.options, .circumstances = file_.hash()};
  for (const std::filesystem::path& folder : flags_.includes) source.includes.push_back(folder.string());
  std::string checks{kSignatureTools};
  for (const Launch& launch : program_.launches) {
    const std::string kernel = kernel_of(spec_, launch, frame);
    if (std::ranges::count(source.kernels, kernel) == 0) source.kernels.push_back(kernel);
    checks += checks_of(spec_, launch, frame, static_cast<std::size_t>(&launch - program_.launches.data()));
  }
  for (const Buffer& buffer : spec_.buffers) {
    // T1 files and reference kernels may do without a symbol.
    const bool is_optional = spec_.is_t1 || &program_ != &spec_.program;
    if (buffer.role == BufferRole::kConstant &&
        (!is_optional || file_.names().contains(buffer.name.substr(buffer.name.rfind(':') + 1))))
      source.symbols.push_back(buffer.name);
  }
  std::string pasted = fmt::format("{}", fmt::join(source.kernels, " "));
  for (const auto& [name, value] : values) pasted += value;
  source.text = flags_.preamble;
  if (pasted.find("__half") != std::string::npos) source.text += "#include <cuda_fp16.h>\n";
  if (pasted.find("__nv_bfloat16") != std::string::npos) source.text += "#include <cuda_bf16.h>\n";
  source.text += file_.with(values) + checks;
  return source;
}

}  // namespace gtune::spec
