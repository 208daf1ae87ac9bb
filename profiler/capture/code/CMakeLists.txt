# The injected libraries read machine code too.
add_library(gtune_machine_code cubin_symbols.cpp machine_code.cpp)
target_compile_options(gtune_machine_code PRIVATE -O2)
target_link_libraries(gtune_machine_code PUBLIC gtune_records)
set_target_properties(gtune_machine_code PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(gtune_annotated_cubin annotated_cubin.cpp line_table.cpp)
target_link_libraries(gtune_annotated_cubin PUBLIC gtune_machine_code)
