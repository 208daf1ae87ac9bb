gtune_add_family(histogram HOT cpu/histogram_cpu.cpp)
