#include "tuner/frontends/spec/spec_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/files.hpp"
#include "kernels/runtime/backend.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/spec/blanks.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/images/formats.hpp"

namespace gtune::spec {
namespace {

constexpr std::size_t kMostVariables = 64;

void require_usable_buffers(const Spec& spec) {
  const std::string file = spec.file.string();
  if (std::ranges::none_of(spec.buffers, &Buffer::is_output))
    refuse(file, "no buffer is 'out' or 'inout', so there is no result to check");
  for (const auto is_counted : {&Buffer::is_input, &Buffer::is_output}) {
    if (std::ranges::count_if(spec.buffers, is_counted) > std::ptrdiff_t{runtime::kMaxBuffers})
      refuse(file, fmt::format("a spec may have {0} inputs and {0} outputs", runtime::kMaxBuffers));
  }
}

}  // namespace

bool Spec::computes_answer() const {
  return std::ranges::any_of(buffers,
                             [](const Buffer& buffer) { return buffer.is_output() && !buffer.answer; });
}

std::vector<std::filesystem::path> Buffer::files() const {
  std::vector<std::filesystem::path> all;
  for (const Fill* source : {&fill, answer ? &*answer : nullptr}) {
    if (const auto* file = std::get_if<std::filesystem::path>(source)) all.push_back(*file);
  }
  return all;
}

void require_harmless(std::string_view text, const std::string& origin) {
  constexpr std::string_view kSigns = " _:.,+-*<>()=";
  constexpr std::size_t kLongest = 1000;
  const auto is_harmless = [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || kSigns.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (text.size() <= kLongest && std::ranges::all_of(text, is_harmless)) return;
  refuse(origin, fmt::format("'{:.60}' goes into C++, so it may hold {} letters, digits and these signs: {}",
                             text, kLongest, kSigns));
}

void add_variable(Spec& spec, std::vector<Variable>& to, Variable variable) {
  const std::string& name = variable.name;
  const auto fail = [&](std::string_view reason) {
    refuse(variable.origin, fmt::format("'{:.60}' {}", name, reason));
  };
  if (!is_identifier(name)) fail("is no name: use letters, digits and _");
  const bool is_size = !spec.is_t1 && std::ranges::count(spec.axes, name) > 0;
  if (is_size || name == "variant" || name == kImportedFrom || name == kTunedProgram ||
      kernel_part({{name, Value{}}}).empty())
    fail("is one of gtune's own names; call it something else, and give it to the source through [macros]");
  if (std::ranges::count(spec.settings, name, &Variable::name) +
          std::ranges::count(spec.parameters, name, &Variable::name) >
      0)
    fail("is named twice");
  if (to.size() == kMostVariables) fail(fmt::format("is past the limit of {}", kMostVariables));
  if (variable.values.empty()) fail("has no values");

  std::set<Value> seen;
  std::erase_if(variable.values, [&](const Datum& value) { return !seen.insert(value_of(value)).second; });
  std::vector<Datum> all = variable.values;
  if (variable.default_value) all.push_back(*variable.default_value);
  for (const Datum& value : all) {
    if (value.is_list()) fail("has a list for a value");
    if (value.is_word()) require_harmless(value.word(), variable.origin);
  }
  to.push_back(std::move(variable));
}

ElementType precision_of_buffers(const Spec& spec) {
  for (const bool outputs_only : {true, false}) {
    for (const Buffer& buffer : spec.buffers) {
      const auto* type = std::get_if<ElementType>(&buffer.type);
      if (type != nullptr && is_pixel_type(*type) && (buffer.is_output() || !outputs_only)) return *type;
    }
  }
  return ElementType::kF32;
}

std::string family_name_from(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string name;
  for (const unsigned char letter : text.substr(0, kLongest)) {
    // Non-ASCII bytes are written in hexadecimal, so that different names stay different.
    name += letter > 0x7f ? fmt::format("{:02x}", letter)
                          : std::string(1, std::isalnum(letter) != 0 ? static_cast<char>(letter) : '_');
  }
  // The name is a namespace in an exported header.
  static const std::set<std::string> kTaken{
      GTUNE_FAMILY_NAMES, "runtime", "probes", "std", "default", "new",   "template",
      "switch",           "double",  "float",  "int", "auto",    "union", "xor"};
  return !is_identifier(name) || kTaken.contains(name) ? "my_" + name : name;
}

Spec parse_spec(const std::filesystem::path& file, std::string text) {
  Spec spec{file, std::move(text), family_name_from(file.stem().string())};
  spec.is_t1 = lower_case_extension(file) == ".json";
  if (!spec.is_t1) require_no_blanks(spec.text, file);
  (spec.is_t1 ? read_t1 : read_toml)(spec);
  require_usable_buffers(spec);
  return spec;
}

Spec read_spec(const std::filesystem::path& file) { return parse_spec(file, read_text(file, kMaxSpecBytes)); }

}  // namespace gtune::spec
