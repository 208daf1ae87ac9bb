# The fuzz run is worth more under the sanitizers, so this has its own build of the sources.
get_target_property(sources gtune_expression SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/tuner/expression/)
gtune_add_test(expression_tests SOURCES expression_test.cpp random_test.cpp ${sources} LIBRARIES fmt::fmt)
target_compile_options(expression_tests PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(expression_tests PRIVATE -fsanitize=address,undefined)
