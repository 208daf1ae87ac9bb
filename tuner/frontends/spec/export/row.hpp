// One configuration of a spec as C++, for the exported header and the library alike.
#pragma once

#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/sweep/size_rule.hpp"

namespace gtune::spec {

inline bool holds_numbers(const Variable& setting) { return setting.values.front().is_integer(); }

std::string version_tag_of(const SpecFamily& family);

/// A winner, or the defaults for one workload. Its code reads the axes and the settings from `gtune_size`.
class Row {
 public:
  /// `space` is the namespace inside gtune that will hold its Config.
  Row(const SpecFamily& family, const std::string& space, const Workload& workload, const Config& config,
      int multiprocessors, const std::vector<SizeCheck>& checks);

  [[nodiscard]] const Config& kernel() const { return kernel_; }
  [[nodiscard]] ElementType precision() const { return precision_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const SizeRule& sizes() const { return sizes_; }
  [[nodiscard]] const Definitions& macros() const { return macros_; }
  [[nodiscard]] const Definitions& values() const { return values_; }
  [[nodiscard]] const Definitions& compiled_in() const { return compiled_in_; }

  /// Makes it fit only where the name at this place in its Frame has the value that it has there.
  void fix(std::size_t slot) { fixed_.insert(slot); }
  /// The condition that the name at this place has that value.
  [[nodiscard]] std::string has_own_value(std::size_t slot) const;
  /// The condition under which it is known to be right.
  std::string where_right();

  /// Of the type py::Number.
  std::string cpp(const Expression& expression);
  /// Defines `Config<row>`. Rows with the same macros have the same `macros_number`.
  std::string config(std::size_t row, std::size_t macros_number);

 private:
  std::string whole(const std::optional<Expression>& expression, int absent);
  std::string sides(const std::vector<Expression>& lengths);
  [[nodiscard]] std::string settings_apart() const;

  const Spec& spec_;
  std::string scope_;
  Config kernel_;
  SizeRule sizes_;
  Frame frame_;
  ElementType precision_;
  Definitions macros_;
  Definitions values_;
  Definitions compiled_in_;
  std::map<std::size_t, std::string>
      variables_;  ///< The code for each place whose value is known only at run time.
  std::set<std::size_t> fixed_;
};

/// What a header adds for a source that the user compiles.
struct HeaderMacros {
  std::size_t chosen_row = 0;
  std::string text;
};

/// The header with these rows, of which the first are the winners'. Without `macros`, each row brings a
/// module of its own, so that all can be chosen.
std::string header_text(const SpecFamily& family, const std::string& space, std::vector<Row>& rows,
                        const std::vector<Winner>& winners, const std::optional<HeaderMacros>& macros);

}  // namespace gtune::spec
