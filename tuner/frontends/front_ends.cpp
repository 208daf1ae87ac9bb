#include "tuner/frontends/front_ends.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/shell.hpp"
#include "common/text.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune {
namespace {

struct FrontEnd {
  std::string_view ending;
  std::unique_ptr<UserFamily> (*open)(const std::filesystem::path&);
};

std::unique_ptr<UserFamily> open_spec(const std::filesystem::path& file) {
  return std::make_unique<spec::SpecFamily>(spec::read_spec(file));
}

std::unique_ptr<UserFamily> refuse_bare_kernel(const std::filesystem::path& file) {
  throw InputError{fmt::format("a kernel needs a spec file; `gtune init {}` writes one", shell_quoted(file))};
}

constexpr std::array<FrontEnd, 4> kFrontEnds{
    {{".toml", open_spec}, {".json", open_spec}, {".cu", refuse_bare_kernel}, {".cuh", refuse_bare_kernel}}};

const FrontEnd* front_end_for(const std::filesystem::path& file) {
  const std::string ending = lower_case(file.extension().string());
  const auto* found = std::ranges::find(kFrontEnds, ending, &FrontEnd::ending);
  return found != kFrontEnds.end() ? found : nullptr;
}

}  // namespace

bool is_user_file(const std::filesystem::path& file) { return front_end_for(file) != nullptr; }

std::unique_ptr<UserFamily> open_user_file(const std::filesystem::path& file) {
  const FrontEnd* front_end = front_end_for(file);
  if (front_end == nullptr) refuse(file.string(), "gtune cannot tune a file with this ending");
  return front_end->open(file);
}

std::string usable_family_name(std::string_view text) { return spec::family_name_from(text); }

}  // namespace gtune
