add_subdirectory(expression)
add_subdirectory(images)
add_compile_definitions(GTUNE_VERSION="${PROJECT_VERSION}"
                        GTUNE_HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

add_library(gtune_process worker/wire.cpp)
target_link_libraries(gtune_process PUBLIC gtune_records)

add_library(gtune_compile compile/compile_pool.cpp compile/kernel_builder.cpp compile/module_facts.cpp compile/nvcc.cpp
                          compile/outcome.cpp)
target_compile_definitions(gtune_compile PRIVATE GTUNE_CUDA_ROOT="${GTUNE_CUDA_ROOT}")
target_link_libraries(gtune_compile PUBLIC gtune_family gtune_process fmt::fmt)

add_library(gtune_measure measure/caller_buffers.cpp measure/cpu_device.cpp measure/interpreted_answers.cpp
                          measure/launches.cpp measure/library_job.cpp measure/sampling.cpp
                          measure/transfer_config.cpp measure/verification.cpp worker/sanitizer.cpp
                          worker/sanitizer_tool.cpp worker/worker_process.cpp)
target_compile_definitions(gtune_measure PRIVATE GTUNE_CUDA_ROOT="${GTUNE_CUDA_ROOT}")
target_link_libraries(gtune_measure PUBLIC gtune_analysis gtune_family gtune_process fmt::fmt
                                    PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

add_library(gtune_gpu gpu/cubin_backend.cpp gpu/gpu_call.cpp gpu/gpu_checker.cpp gpu/gpu_clock.cpp gpu/gpu_device.cpp
                      gpu/gpu_peaks.cpp gpu/open_gpu.cpp gpu/verify/gpu_arrays.cpp gpu/verify/loaded_program.cpp
                      gpu/verify/right_answer.cpp gpu/verify/test_data.cpp gpu/verify/tolerances.cpp
                      gpu/verify/verifier.cpp worker/run_worker.cpp)
target_link_libraries(gtune_gpu PUBLIC gtune_measure gtune_capture gtune_counters gtune_annotated_cubin gtune::cudart)
# The emulated GPU links its own version in place of this object.
set_source_files_properties(gpu/gpu_peaks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Where dlopen finds cuFFT.
target_link_options(gtune_gpu INTERFACE "LINKER:-rpath,${GTUNE_CUDA_LIBRARY_DIR}")

add_library(gtune_search search/rank_model.cpp search/recorded_space.cpp search/search.cpp)
target_link_libraries(gtune_search PUBLIC gtune_records PRIVATE fmt::fmt ZLIB::ZLIB)
set_source_files_properties(search/rank_model.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_library(gtune_sweep sweep/finals.cpp sweep/function_notes.cpp sweep/kernel_search.cpp sweep/meaningful_data.cpp
                        sweep/metering.cpp sweep/nominations.cpp sweep/other_sizes.cpp sweep/report.cpp sweep/size_rule.cpp sweep/sweep.cpp
                        sweep/transfer_search.cpp sweep/trial_runner.cpp sweep/winner_checks.cpp sweep/winner_choice.cpp
                        sweep/workloads.cpp)
target_link_libraries(gtune_sweep PUBLIC gtune_analysis gtune_compile gtune_db gtune_expression gtune_frontends gtune_measure
                                         gtune_search)

add_subdirectory(export)
add_subdirectory(frontends)

add_library(gtune_profile profile/counting.cpp profile/gpu_sharing.cpp profile/program.cpp profile/recording.cpp)
target_link_libraries(gtune_profile PUBLIC gtune_process PRIVATE gtune_analysis gtune_expression gtune_counters gtune_annotated_cubin gtune_spool)
add_dependencies(gtune_profile gtune-count gtune-inject)

# These folders share a library, because each compiled unit pays several seconds for the same headers.
add_library(gtune_actions check/check.cpp check/verdict.cpp devices/devices.cpp devices/doctor.cpp frontends/front_ends.cpp
                          planning/dry_run.cpp planning/sweep_plan.cpp results/importing.cpp results/named_family.cpp
                          results/named_sides.cpp results/stored_winners.cpp results/trial_choice.cpp)
target_link_libraries(gtune_actions PUBLIC gtune_export gtune_stored PRIVATE gtune_capture gtune_matlab gtune_spec)

add_library(gtune_apply apply/applier.cpp apply/array_call.cpp apply/function_call.cpp)
target_link_libraries(gtune_apply PUBLIC gtune_actions PRIVATE gtune_images)

add_library(gtune_cli cli/commands.cpp cli/flag_groups.cpp cli/flags.cpp cli/quantities.cpp cli/commands/apply.cpp
                      cli/commands/best.cpp cli/commands/capture.cpp cli/commands/check.cpp cli/commands/compare.cpp
                      cli/commands/doctor.cpp
                      cli/commands/explain.cpp cli/commands/export.cpp cli/commands/import.cpp cli/commands/init.cpp
                      cli/commands/list.cpp cli/commands/profile.cpp cli/commands/replay.cpp cli/commands/sweep.cpp
                      cli/commands/tune.cpp cli/commands/view.cpp cli/output/explanation.cpp cli/output/json.cpp cli/output/profile_report.cpp
                      cli/output/summary.cpp cli/output/terminal.cpp cli/output/variant_tables.cpp)
target_link_libraries(gtune_cli PUBLIC gtune_apply gtune_capture gtune_images gtune_profile gtune_program gtune_spec
                                       gtune_spec_capture PRIVATE CLI11::CLI11)
set_target_properties(gtune_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# Their speed does not matter, and -Og compiles them sooner than -O1 or even -O0.
foreach(target IN ITEMS gtune_actions gtune_cli gtune_profile)
  target_compile_options(${target} PRIVATE -Og)
endforeach()

add_executable(gtune-compiler compile/compiler_main.cpp compile/nvrtc.cpp compile/stub_headers.cpp)
target_link_libraries(gtune-compiler PRIVATE gtune_compile gtune::nvrtc)

add_executable(gtune-worker worker/worker_main.cpp)
target_link_libraries(gtune-worker PRIVATE gtune_built_in gtune_gpu)

add_executable(gtune cli/main.cpp)
target_link_libraries(gtune PRIVATE gtune_built_in gtune_cli)
add_dependencies(gtune gtune-compiler gtune-worker)
