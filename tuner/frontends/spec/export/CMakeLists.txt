target_sources(gtune_spec PRIVATE header.cpp interface.cpp library_code.cpp modules.cpp row.cpp)
target_link_libraries(gtune_spec PRIVATE gtune_export)
