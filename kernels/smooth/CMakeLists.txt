gtune_add_family(smooth space.cpp)
target_link_libraries(gtune_smooth PUBLIC gtune_smooth_cpu)

add_library(gtune_smooth_cpu cpu/reference.cpp cpu/smooth_cpu.cpp cpu/tile.cpp)
target_compile_options(gtune_smooth_cpu PRIVATE ${hot_options})
target_link_libraries(gtune_smooth_cpu PRIVATE OpenMP::OpenMP_CXX)
set_target_properties(gtune_smooth_cpu PROPERTIES UNITY_BUILD OFF)
