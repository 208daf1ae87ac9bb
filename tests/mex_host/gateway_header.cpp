// Only generated gateways include this header otherwise.
#include "kernels/mex/gateway.hpp"
