#pragma once

namespace gtune {

/// Spins on every usable core for 30 ms, and gives the share of that time for which it had the most contested
/// one. Unlike the load average this is of the moment, and it sees quotas and a hypervisor's stolen time.
double probe_core_share();

}  // namespace gtune
