# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
kernels=(--objective kernel --batch 1 --set border=replicate)
tune "${kernels[@]}" --precision f32 --size 4096x4096 --set filter=3x3,7x7,15x15,31x31 --set variant=register_tile
tune "${kernels[@]}" --precision u8,f32 --set filter=3x3,15x15,31x31 --set variant=register_tile
tune "${kernels[@]}" --precision f32 --set filter=gaussian:2 --set variant=separable
# A winner serves every border, so tuning another one keeps the FFTs beside the direct winners.
tune --objective kernel --batch 1 --precision f32 --size 4096x4096,1080p --set filter=31x31,63x63 --set variant=fft
