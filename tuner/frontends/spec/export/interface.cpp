#include "kernels/interface.hpp"

#include "tuner/frontends/spec/export/export.hpp"

namespace gtune::spec {

std::shared_ptr<const Interface> interface_of(const SpecFamily& /*family*/) {
  return std::make_shared<Interface>();
}

}  // namespace gtune::spec
