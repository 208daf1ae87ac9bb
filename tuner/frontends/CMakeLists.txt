add_library(gtune_frontends function_family.cpp user_family.cpp)
target_link_libraries(gtune_frontends PUBLIC gtune_family)

add_subdirectory(matlab)
add_subdirectory(source)
add_subdirectory(spec)
add_subdirectory(program)
