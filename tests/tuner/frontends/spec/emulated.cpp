#include "tests/tuner/frontends/spec/spec_user.hpp"

std::string gtune::gtune_under_test() { return "emulated/gtune"; }
std::string gtune::why_no_gpu() { return ""; }
