#pragma once

#include "common/channel.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Answers a WorkerProcess until it goes away.
void serve(Device& device, const Channel& parent);

}  // namespace gtune
