add_library(gtune_expression datum.cpp expression.cpp functions.cpp parser.cpp spelling.cpp to_cpp.cpp)
target_link_libraries(gtune_expression PRIVATE fmt::fmt)
set_source_files_properties(expression.cpp PROPERTIES COMPILE_OPTIONS -O2)
