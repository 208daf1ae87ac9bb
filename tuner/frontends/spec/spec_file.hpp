#pragma once

#include "common/errors.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::size_t kMaxSpecBytes = 1U << 20U;

/// A file that ends in .json is T1, and any other TOML. Neither the kernel nor any data is read. Throws
/// InputError.
Spec read_spec(const std::filesystem::path& file);
Spec parse_spec(const std::filesystem::path& file, std::string text);

/// A C identifier that no built-in family has, from a file's or a kernel's name.
std::string family_name_from(std::string_view text);

// What the two formats share. Each throws InputError.

void read_toml(Spec& spec);
void read_t1(Spec& spec);

/// For text that is pasted into source code.
void require_harmless(std::string_view text, const std::string& origin);
/// Drops values that are listed twice.
void add_variable(Spec& spec, std::vector<Variable>& to, Variable variable);
/// Of the first buffer that has one, outputs first.
ElementType precision_of_buffers(const Spec& spec);

}  // namespace gtune::spec
