add_library(gtune_frontends user_family.cpp)
target_link_libraries(gtune_frontends PUBLIC gtune_family)

add_subdirectory(spec)

# The list of front ends is a target of its own, because each front end links gtune_frontends.
add_library(gtune_front_end_list front_ends.cpp)
target_link_libraries(gtune_front_end_list PUBLIC gtune_frontends PRIVATE gtune_spec fmt::fmt)
