# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
tune --objective kernel --batch 1 --precision u8,f32 --size 8192x8192
