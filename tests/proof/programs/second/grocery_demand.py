"""Predicts next week's sales for a grocery chain in which every shop has its own small network.
Slow: the shops are evaluated one after another, with a few tiny kernels for each.
Fixed: all shops are evaluated together with batched products.
"""
# Cause: launch-bound

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import nn

SHOPS, PRODUCTS, FEATURES, HIDDEN, DAYS = 192, 1024, 128, 256, 8


def initial_weights(inputs: int, outputs: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(SHOPS, inputs, outputs, device="cuda") * inputs**-0.5)


class ShopModels(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = initial_weights(FEATURES, HIDDEN)
        self.second = initial_weights(HIDDEN, HIDDEN)
        self.readout = initial_weights(HIDDEN, DAYS)

    def forecast_shop(self, shop: int, history: torch.Tensor) -> torch.Tensor:
        x = F.relu(history @ self.first[shop])  # Culprit.
        x = F.relu(x @ self.second[shop])  # Culprit.
        return F.softplus(x @ self.readout[shop])  # Culprit.

    def forecast_chain(self, histories: torch.Tensor) -> torch.Tensor:
        x = F.relu(torch.bmm(histories, self.first))
        x = F.relu(torch.bmm(x, self.second))
        return F.softplus(torch.bmm(x, self.readout))


@torch.no_grad()
def main() -> None:
    batched = wants_fixed()
    torch.manual_seed(8)
    models = ShopModels().half()
    histories = torch.randn(SHOPS, PRODUCTS, FEATURES, device="cuda", dtype=torch.float16)
    warehouse_order = torch.zeros(PRODUCTS, DAYS, device="cuda")

    def plan_order() -> None:
        if batched:
            sales = models.forecast_chain(histories)
        else:
            sales = torch.stack([models.forecast_shop(shop, past) for shop, past in enumerate(histories)])
        warehouse_order.add_(sales.sum(dim=0, dtype=torch.float32))

    time_steps(10, plan_order, torch.cuda.synchronize)
    report(warehouse_order.mean().item())


if __name__ == "__main__":
    main()
