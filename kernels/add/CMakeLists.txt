gtune_add_family(add HOT cpu/add_cpu.cpp)
