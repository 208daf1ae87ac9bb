add_library(gtune_program build_commands.cpp finals.cpp first_look.cpp knob_search.cpp knobs.cpp patch_report.cpp
                          project_copy.cpp result_check.cpp rewriting.cpp sources.cpp timed_command.cpp trials.cpp
                          tune.cpp workbench.cpp)
target_link_libraries(gtune_program PUBLIC gtune_actions gtune_spec gtune_survey
                                    PRIVATE gtune_captured_names gtune_profile gtune_sweep)
target_compile_options(gtune_program PRIVATE -Og)
set_source_files_properties(result_check.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_target_properties(gtune_program PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(gtune_program gtune-survey gtune-watch)

# It is loaded into every process of a user's build, so it needs only the C library.
add_library(gtune-watch MODULE watch_nvcc.cpp)
target_link_options(gtune-watch PRIVATE "LINKER:--as-needed,-z,defs")
set_target_properties(gtune-watch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gtune)

if(TARGET gtune-draft)
  target_sources(gtune-draft PRIVATE reading/parsed_source.cpp reading/read_constants.cpp reading/read_kernel.cpp)
endif()
