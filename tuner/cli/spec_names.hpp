// Which stored family belongs to a spec. Specs of one name, such as two files called kernel.toml, are stored
// as "kernel", "kernel-2" and so on.
#pragma once

#include "db/store.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune {

/// Whether the spec's results could be stored under this name.
bool may_be_stored_as(const spec::Spec& spec, const std::string& family);

enum class Access : std::uint8_t { kReading, kWriting };

/// The family that was swept from this very file. Failing that, one whose winners are for the same code, if
/// its file has gone or it is only to be read. Else a new name.
std::string stored_name(const spec::SpecFamily& family, const Store& store, Access access);

/// The spec's winners in a database or a winners file, under the family's present name. Throws InputError.
std::vector<Winner> read_spec_winners(const spec::SpecFamily& family, const std::filesystem::path& file,
                                      WinnerKind preferred = {});

std::vector<DeviceTrial> read_spec_failures(const spec::SpecFamily& family, const Store& store);

/// Gives the spec's trials the name that it has, or gets, in a winners file that holds `present`.
void name_for_file(std::vector<DeviceTrial>& trials, const spec::SpecFamily& family,
                   const std::filesystem::path& file, const std::vector<Winner>& present);

}  // namespace gtune
