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

  /// The roots and all that they include from the tree as one text, each file once and ahead of its users.
  /// Host twins are left out. This is what NVRTC compiles, and what export pastes.
  [[nodiscard]] std::string flatten(const std::vector<std::string>& roots) const;

  /// Of the same text without its comments and spacing.
  [[nodiscard]] std::string code_hash(const std::vector<std::string>& roots) const;

  /// The same files one by one.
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
