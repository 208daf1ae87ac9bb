gtune_add_family(reduce space.cpp verification.cpp HOT cpu/reduce_cpu.cpp)
