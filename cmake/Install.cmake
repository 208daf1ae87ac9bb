# Programs find all else from where they lie, so a prefix can be moved. The build folder has the same layout.
include(CMakePackageConfigHelpers)
set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/gtune)
write_basic_package_version_file(${package_folder}/gtuneConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
foreach(file gtuneConfig.cmake gtuneExport.cmake)
  configure_file(cmake/package/${file} ${package_folder}/${file} COPYONLY)
endforeach()

# An RPATH also serves what libraries load in their turn, which a RUNPATH does not.
string(REGEX MATCH "^[0-9]+" cuda_major ${GTUNE_CUDA_VERSION})
set(programs gtune gtune-compiler gtune-worker)
if(GTUNE_HAS_LIBCLANG)
  set(init_programs gtune-draft)
endif()
foreach(program IN LISTS programs init_programs)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
  # CMake would otherwise pad the build's RPATH with empty entries, which mean the working directory.
  set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH
    "$ORIGIN/../lib/gtune;${GTUNE_CUDA_LIBRARY_DIR};/usr/local/cuda/lib64;/usr/local/cuda-${cuda_major}/lib64")
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)
install(TARGETS ${programs} DESTINATION bin)
install(TARGETS gtune-inject gtune-count gtune-record gtune-survey gtune-watch DESTINATION lib/gtune)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)
install(FILES ${PROJECT_BINARY_DIR}/share/gtune/recorded_h100.db DESTINATION share/gtune)
install(DIRECTORY docs examples DESTINATION share/gtune USE_SOURCE_PERMISSIONS
        PATTERN *.tar.xz EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/gtune)

if(GTUNE_HAS_LIBCLANG)
  # scripts/run builds it only for the commands that need it.
  install(TARGETS gtune-draft DESTINATION bin COMPONENT init OPTIONAL)
endif()

if(GTUNE_HAS_VIEWER)
  # scripts/run builds the command line alone.
  install(TARGETS gtune-view DESTINATION bin COMPONENT viewer OPTIONAL)
  install(FILES viewer/desktop/gtune-view.desktop DESTINATION share/applications COMPONENT viewer)
  install(FILES viewer/desktop/gtune.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT viewer)
endif()

list(TRANSFORM programs REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE program_files)
install(CODE "set(programs \"${program_files}\")
              include(\"${PROJECT_SOURCE_DIR}/cmake/BundleLibraries.cmake\")"
        COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The gtune project")
set(CPACK_PACKAGE_CONTACT "The gtune project")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME gtune-${PROJECT_VERSION}-cuda${cuda_major}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageOptions.cmake)
include(CPack)
