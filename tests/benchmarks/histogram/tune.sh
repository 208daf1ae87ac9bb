# What the benchmark needs beyond the default sweep.
# shellcheck shell=bash
tune --objective kernel --batch 1 --size 16384x16384 --set variant=block_table,lane_tables --set one_launch=1
