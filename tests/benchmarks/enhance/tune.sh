# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
tune --batch 64 --memory staged,pinned,mapped --set variant=fused
