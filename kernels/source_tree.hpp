#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// Source files that were built into gtune, by their path from the project's root.
class SourceTree {
 public:
  using Files = std::map<std::string, std::string_view>;

  explicit SourceTree(Files files) : files_{std::move(files)} {}

  /// Joins the roots and every file that they include from the tree into one text. Each file appears once,
  /// before the files that include it. Host-only sections, marked `host twins`, are left out. NVRTC compiles
  /// this text, and export pastes it.
  [[nodiscard]] std::string flatten(const std::vector<std::string>& roots) const;

  /// A hash of the flattened text without comments and white space.
  [[nodiscard]] std::string code_hash(const std::vector<std::string>& roots) const;

  /// One of the files that `flatten` joins.
  struct Part {
    std::string file;
    std::string text;
  };
  [[nodiscard]] std::vector<Part> parts(const std::vector<std::string>& roots) const;

  [[nodiscard]] const Files& files() const { return files_; }

 private:
  void append(const std::string& file, std::vector<Part>& parts) const;

  Files files_;
};

}  // namespace gtune
