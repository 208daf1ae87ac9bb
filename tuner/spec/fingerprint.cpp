#include "tuner/spec/fingerprint.hpp"

#include <fmt/core.h>

#include "db/records/errors.hpp"
#include "db/records/files.hpp"
#include "db/records/hash.hpp"
#include "tuner/spec/spec_file.hpp"
#include "tuner/spec/types.hpp"

namespace gtune::spec {
namespace {

constexpr std::uint64_t kMostDataBytes = std::uint64_t{16} << 30U;

class Description {
 public:
  explicit Description(std::string start) : text{std::move(start)} {}

  void add(const std::string& part) { text += part + '\n'; }
  void add(std::size_t index) { add(std::to_string(index)); }
  void add(double number) { add(fmt::format("{}", number)); }
  void add(ElementType type) { add(short_name_of(type)); }
  void add(const Expression& expression) { add(expression.text()); }
  void add(const std::filesystem::path& file) { add(hash_text(read_file(file, kMostDataBytes))); }
  void add(const RandomFill& fill) { add(fill.range); }
  void add(const Pointer& pointer) { add(pointer.buffer); }
  void add(const Scalar& scalar) { all(scalar.type, scalar.value); }
  void add(const Argument& argument) { add(argument.form); }
  void add(const Repetition& repetition) { all(repetition.times, repetition.swap); }
  void add(const Program& program) { all(program.launches, program.laps); }
  void add(const Launch& launch) {
    all(launch.kernel + (launch.is_cooperative ? " cooperative" : ""), launch.grid, launch.block,
        launch.shared_bytes, launch.arguments, launch.steps);
  }
  void add(const Buffer& buffer) try {
    all(buffer.name, std::string{name(buffer.role)} + (buffer.is_zeroed ? " zeroed" : ""), buffer.type,
        buffer.size, buffer.copy_of, buffer.fill, buffer.answer, buffer.tolerance, buffer.absolute_tolerance);
  } catch (const InputError& error) {
    refuse(buffer.origin, error.what());
  }

  template <class A, class B>
  void add(const std::pair<A, B>& pair) {
    all(pair.first, pair.second);
  }
  template <class T>
  void add(const std::optional<T>& part) {
    part ? add(*part) : add(std::string{"none"});
  }
  template <class T>
  void add(const std::vector<T>& parts) {
    add(parts.size());
    for (const T& part : parts) add(part);
  }
  template <class... Forms>
  void add(const std::variant<Forms...>& part) {
    add(part.index());
    std::visit([this](const auto& form) { add(form); }, part);
  }
  template <class... Parts>
  void all(const Parts&... parts) {
    (add(parts), ...);
  }

  std::string text;
};

}  // namespace

std::string fingerprint_of(const Spec& spec, std::string more) {
  Description description{std::move(more)};
  description.all(spec.buffers, spec.program, spec.reference, spec.operations, to_text(spec.problem_size));
  for (const auto& macro : spec.macros) description.add(macro);
  return hash_text(description.text);
}

}  // namespace gtune::spec
