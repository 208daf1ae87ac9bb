#pragma once

#include "common/errors.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::size_t kMaxSpecBytes = 1U << 20U;

/// Reads a .json file as T1, and any other file as TOML. Reads neither the kernel nor any data. Throws
/// InputError.
Spec read_spec(const std::filesystem::path& file);
Spec parse_spec(const std::filesystem::path& file, std::string text);

/// A C identifier that no built-in family has, from a file's or a kernel's name.
std::string family_name_from(std::string_view text);

// The functions below serve both formats. Each throws InputError.

void read_toml(Spec& spec);
void read_t1(Spec& spec);

/// For text that is pasted into source code.
void require_harmless(std::string_view text, const std::string& origin);
/// Drops values that are listed twice.
void add_variable(Spec& spec, std::vector<Variable>& to, Variable variable);
/// The precision of the first buffer that has one. Outputs are searched first.
ElementType precision_of_buffers(const Spec& spec);

}  // namespace gtune::spec
