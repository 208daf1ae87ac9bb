# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
kernels=(--objective kernel --batch 1 --set "variant=register_tile,register_strip")
tune "${kernels[@]}" --precision u8,f32,f64 --size 8192x8192,1921x1081,1080x1920
tune "${kernels[@]}" --precision u8,f32,f64 --set rounds=7,25
tune "${kernels[@]}" --precision f64 --size 8192x8192 --set rounds=32
tune --precision u8 --batch 64 --memory staged,pinned,mapped
