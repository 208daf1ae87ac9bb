#pragma once

#include "common/channel.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Answers a WorkerProcess's calls until it disconnects.
void serve(Device& device, const Channel& parent);

}  // namespace gtune
