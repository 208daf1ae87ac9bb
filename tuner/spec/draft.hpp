#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gtune::spec {

struct Draft {
  std::string text;
  std::string kernel;
};

/// A commented spec for one of the source's kernels, to be saved in `folder`. Throws InputError.
Draft draft_spec(const std::filesystem::path& source, const std::optional<std::string>& kernel,
                 const std::filesystem::path& folder);

}  // namespace gtune::spec
