// The outline of a .cu file together with the user's headers.
#pragma once

#include <list>

#include "tuner/frontends/spec/build_flags.hpp"
#include "tuner/frontends/spec/conditionals.hpp"
#include "tuner/frontends/spec/kernel_file.hpp"

namespace gtune::spec {

class SourceOutline {
 public:
  /// Throws InputError.
  SourceOutline(const std::filesystem::path& source, const BuildFlags& flags);
  SourceOutline(const SourceOutline&) = delete;
  SourceOutline& operator=(const SourceOutline&) = delete;

  [[nodiscard]] const Outline& get() const { return outline_; }

  /// Whether a header sets the name unconditionally, so that it cannot be passed as a macro.
  [[nodiscard]] bool is_set_in_header(const std::string& name) const;
  /// Whether the name is a number that a sweep cannot replace.
  [[nodiscard]] bool is_fixed(const std::string& name) const;

 private:
  /// A library header, from an include folder, is shared by many files. Its kernels are listed last, and the
  /// names that it tests are not treated as this kernel's parameters.
  enum class Owner : std::uint8_t { kSource, kLibrary };

  void add_file(const std::filesystem::path& file, Owner owner);
  void add_text(std::string text, const std::filesystem::path& folder, Owner owner);
  void follow(const Directive& include, const std::filesystem::path& folder, Owner owner);

  std::vector<std::filesystem::path> includes_;
  KernelFile file_;
  /// What the outline points into.
  std::list<std::string> texts_;
  std::set<std::filesystem::path> seen_;
  Conditionals conditionals_;
  std::map<Owner, std::vector<KernelOutline>> kernels_;
  Outline outline_;
};

}  // namespace gtune::spec
