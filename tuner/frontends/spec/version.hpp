// Decides which edits of a spec and its files make stored results out of date.
#pragma once

#include "db/records/verification.hpp"
#include "tuner/frontends/spec/program_source.hpp"

namespace gtune::spec {

/// A hash of everything in the spec that can change a result or its time, except the contents of data files.
/// Adding a value to a parameter's list does not change the hash.
std::string launch_hash(const Spec& spec);

[[nodiscard]] std::string constraints_hash(const Spec& spec);

/// A hash of the files that fill buffers or hold answers. Throws InputError.
std::string data_hash(const Spec& spec);

/// Names and hashes the headers that a compiler has listed, so that a copy of the project gives the same
/// names and hash.
class HeaderIndex {
 public:
  HeaderIndex(const Spec& spec, const std::vector<const ProgramSource*>& sources);

  /// Leaves out the spec's own exported header, whose values a sweep overrides.
  [[nodiscard]] HeaderList list(const std::vector<std::string>& files);
  [[nodiscard]] bool is_current(const HeaderList& headers) { return hash_of(headers.names) == headers.hash; }

 private:
  const std::string& hash_of_name(const std::string& name);
  std::string hash_of(const std::vector<std::string>& names);

  std::string spec_name_;
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::string> hashes_;  ///< By name.
};

}  // namespace gtune::spec
