gtune_add_family(enhance settings.cpp space.cpp cpu/curve_table.cpp cpu/reference.cpp HOT cpu/enhance_cpu.cpp
                 USES smooth conv histogram)
