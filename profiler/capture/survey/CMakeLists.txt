add_library(gtune_survey survey.cpp)
target_link_libraries(gtune_survey PUBLIC gtune_recorded_launch)
set_target_properties(gtune_survey PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(gtune-survey MODULE downloads.cpp gpu_turns.cpp kernel_arguments.cpp survey_injection.cpp)
target_include_directories(gtune-survey PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_options(gtune-survey PRIVATE -O2)
target_link_libraries(gtune-survey PRIVATE gtune_capture gtune_survey gtune::cuda_headers)
target_link_options(gtune-survey PRIVATE -static-libstdc++ -static-libgcc "LINKER:--as-needed,--gc-sections,-z,defs,-z,nodelete"
                                         "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/../injection.map")
set_target_properties(gtune-survey PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gtune)
