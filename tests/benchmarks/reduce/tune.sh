# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
kernels=(--objective kernel --precision f32)
tune "${kernels[@]}" --size 16384x16384 --batch 1 --set "variant=collector,atomics"
tune "${kernels[@]}" --size 4096x1 --batch 1024 --set "variant=collector,groups"
tune "${kernels[@]}" --size 64x1 --batch 1048576 --set variant=groups
tune "${kernels[@]}" --batch 1 --set op=max --set variant=collector
