#include "tuner/frontends/spec/source_outline.hpp"

#include <algorithm>
#include <utility>

namespace gtune::spec {

namespace fs = std::filesystem;

SourceOutline::SourceOutline(const fs::path& source, const BuildFlags& flags)
    : includes_{flags.includes}, file_{source, flags.includes} {
  add_text(flags.preamble, source.parent_path(), Owner::kLibrary);
  add_file(source, Owner::kSource);
  for (auto& [owner, kernels] : kernels_) std::ranges::move(kernels, std::back_inserter(outline_.kernels));
}

bool SourceOutline::is_set_in_header(const std::string& name) const {
  const auto assignment = file_.assignment_of(name);
  return assignment && assignment->is_in_header;
}

bool SourceOutline::is_fixed(const std::string& name) const {
  return is_set_in_header(name) ||
         (outline_.numbers.contains(name) && !conditionals_.is_macro(name) && !file_.assignment_of(name));
}

void SourceOutline::add_file(const fs::path& file, Owner owner) {
  if (seen_.insert(fs::weakly_canonical(file)).second) add_text(read_source(file), file.parent_path(), owner);
}

void SourceOutline::add_text(std::string text, const fs::path& folder, Owner owner) {
  const Scan scanned = scan(texts_.emplace_back(std::move(text)));
  Scan live;
  auto word = scanned.code.begin();
  for (const Directive& directive : scanned.directives) {
    for (; word != scanned.code.end() && word->offset < directive.words.front().offset; ++word) {
      if (conditionals_.is_live()) live.code.push_back(*word);
    }
    conditionals_.read(directive);
    if (!conditionals_.is_live()) continue;
    if (directive[1] == "include") follow(directive, folder, owner);
    if (owner == Owner::kSource || directive[1] == "define") live.directives.push_back(directive);
  }
  live.code.insert(live.code.end(), word, scanned.code.end());

  add_outline(live, outline_);
  std::ranges::move(std::exchange(outline_.kernels, {}), std::back_inserter(kernels_[owner]));
}

void SourceOutline::follow(const Directive& include, const fs::path& folder, Owner owner) {
  std::string name = joined(std::span{include.words}.subspan(2));
  if (name.size() < 3) return;
  const bool is_quoted = name.starts_with('"');
  name = name.substr(1, name.size() - 2);
  std::error_code absent;
  if (is_quoted && fs::is_regular_file(folder / name, absent)) return add_file(folder / name, owner);
  for (const fs::path& other : includes_) {
    // `file_.files()` leaves out the toolkit's headers.
    if (file_.files().contains(fs::weakly_canonical(other / name, absent)))
      return add_file(other / name, Owner::kLibrary);
  }
}

}  // namespace gtune::spec
