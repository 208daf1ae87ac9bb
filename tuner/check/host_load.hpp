#pragma once

namespace gtune {

/// What other programs leave of this process's cores.
struct HostLoad {
  double least_share = 1;  ///< Of the time, for the core that is most contested.
  double calm_us = 0;      ///< The longest stretch in which all cores could be had at once.
};

/// Spins on every usable core for 30 ms. Unlike the load average this is of the moment, and it sees quotas
/// and a hypervisor's other guests.
HostLoad probe_host_load();

}  // namespace gtune
