#include "kernels/source_tree.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "common/hash.hpp"
#include "common/source_code.hpp"

namespace gtune {

void SourceTree::append(const std::string& file, std::vector<Part>& parts) const {
  if (std::ranges::find(parts, file, &Part::file) != parts.end()) return;
  const auto found = files_.find(file);
  if (found == files_.end()) throw std::logic_error{file + " is not among the embedded sources"};

  constexpr std::string_view kInclude = "#include \"";
  std::istringstream lines{std::string{found->second}};
  std::string text;
  bool in_twins = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#") && line.ends_with("// host twins")) {
      in_twins = !in_twins;
      if (!in_twins) text += "#endif\n";
    } else if (in_twins || line == "#pragma once") {
      continue;
    } else if (line.starts_with(kInclude)) {
      append(line.substr(kInclude.size(), line.rfind('"') - kInclude.size()), parts);
    } else if (!line.empty() || !(text.empty() || text.ends_with("\n\n"))) {
      text += line + '\n';
    }
  }
  parts.push_back({file, std::move(text)});
}

std::vector<SourceTree::Part> SourceTree::parts(const std::vector<std::string>& roots) const {
  std::vector<Part> parts;
  for (const std::string& root : roots) append(root, parts);
  return parts;
}

std::string SourceTree::code_hash(const std::vector<std::string>& roots) const {
  return hash_text(bare_code(flatten(roots)));
}

std::string SourceTree::flatten(const std::vector<std::string>& roots) const {
  std::string text;
  for (const Part& part : parts(roots)) text += part.text;
  return text;
}

}  // namespace gtune
