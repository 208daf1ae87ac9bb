"""Tracks the soil water deficit of a farming region with the Penman-Monteith equation.
Slow: every arithmetic operation is a separate pass over the large weather grids.
Fixed: torch.compile fuses the daily update.
"""
# Cause: unfused-kernels

import torch
from steps import report, time_steps, wants_fixed

GRID = (4096, 4096)
PSYCHROMETRIC = 0.0665
SOIL_CAPACITY_MM = 400.0


def evapotranspiration(celsius, humidity, wind, radiation):
    """Returns the water lost by a reference crop, in millimetres a day."""
    saturation = 0.6108 * torch.exp(17.27 * celsius / (celsius + 237.3))  # Culprit.
    slope = 4098.0 * saturation / (celsius + 237.3) ** 2  # Culprit.
    drying = PSYCHROMETRIC * 900.0 / (celsius + 273.0) * wind * saturation * (1.0 - humidity)  # Culprit.
    resistance = slope + PSYCHROMETRIC * (1.0 + 0.34 * wind)  # Culprit.
    return (0.408 * slope * radiation + drying) / resistance  # Culprit.


def next_deficit(deficit, celsius, humidity, wind, radiation, rain):
    demand = evapotranspiration(celsius, humidity, wind, radiation)
    return (deficit + demand * (1.0 - deficit / SOIL_CAPACITY_MM) - rain).clamp(min=0.0)  # Culprit.


def field(low: float, high: float) -> torch.Tensor:
    return torch.empty(GRID, device="cuda").uniform_(low, high)


def main() -> None:
    advance = torch.compile(next_deficit) if wants_fixed() else next_deficit
    torch.manual_seed(23)
    celsius, humidity = field(12.0, 34.0), field(0.3, 0.9)
    wind, radiation, rain = field(0.5, 6.0), field(8.0, 22.0), field(0.0, 3.0)
    deficit = field(0.0, 20.0)

    def simulate_day() -> None:
        nonlocal deficit
        deficit = advance(deficit, celsius, humidity, wind, radiation, rain)

    time_steps(60, simulate_day, torch.cuda.synchronize)
    report(deficit.mean().item())


if __name__ == "__main__":
    main()
