// What a spec gives to the export routes.
#pragma once

#include <memory>

#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {

/// See UserFamily::exported_header.
ExportedHeader header_of(const SpecFamily& family, const std::vector<Winner>& winners,
                         std::vector<SizeCheck> checks, const std::string& file);

/// Whether two workloads have the same strings, template arguments and values that no launch reads.
bool agree_in_fixed_values(const Spec& spec, const Workload& a, const Workload& b);

/// See UserFamily::require_known_to_kernel.
void require_known_to_kernel(const Spec& spec, const Workload& workload);

/// It is called while the family is constructed, so it reads none of the user's files yet.
std::shared_ptr<const Interface> interface_of(const SpecFamily& family);

}  // namespace gtune::spec
