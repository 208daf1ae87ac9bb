"""Finds prior art by scoring claim embeddings against every passage of a patent collection.
Slow: the similarity product is done in float32, without tensor cores.
Fixed: the index is kept in float16, so the product runs on tensor cores.
"""
# Cause: no-tensor-cores

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

PATENTS, PASSAGES, DIMENSIONS = 4096, 32, 768
CLAIMS, SHORTLIST = 1024, 10


class PassageIndex:
    """Holds unit vectors, ordered by passage number and then by patent."""

    def __init__(self, embeddings: torch.Tensor, dtype: torch.dtype) -> None:
        self.vectors = F.normalize(embeddings, dim=1).to(dtype)

    def search(self, claims: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        queries = F.normalize(claims, dim=1).to(self.vectors.dtype)
        similarity = queries @ self.vectors.T  # Culprit.
        # A patent is as relevant as its best passage.
        relevance = similarity.view(-1, PASSAGES, PATENTS).amax(dim=1)
        scores, patents = relevance.topk(SHORTLIST, dim=1)
        return scores, patents


@torch.inference_mode()
def main() -> None:
    dtype = torch.float16 if wants_fixed() else torch.float32
    torch.manual_seed(5)
    index = PassageIndex(torch.randn(PASSAGES * PATENTS, DIMENSIONS, device="cuda"), dtype)
    requests = torch.randn(4, CLAIMS, DIMENSIONS, device="cuda")
    answers: list[tuple[torch.Tensor, torch.Tensor]] = []

    def serve() -> None:
        answers.append(index.search(requests[len(answers) % len(requests)]))

    time_steps(24, serve, torch.cuda.synchronize)
    report(torch.cat([scores for scores, _ in answers]).float().mean().item())


if __name__ == "__main__":
    main()
