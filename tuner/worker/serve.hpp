#pragma once

#include "tuner/measure/device.hpp"
#include "tuner/process/channel.hpp"

namespace gtune {

/// Answers a WorkerProcess until it goes away.
void serve(Device& device, const Channel& parent);

}  // namespace gtune
