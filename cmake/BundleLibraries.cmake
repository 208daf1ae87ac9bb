# An install step, for the tarball: copies the libraries that `programs` need, with their licences. The C and C++
# libraries and CUDA are left to the machine.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|nvrtc)\\.so")
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/gtune RENAME ${name})

  # Packages list their files under /lib or /usr/lib.
  string(REGEX REPLACE "^/usr" "" file ${file})
  execute_process(COMMAND dpkg-query --search "*${file}" OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  file(INSTALL /usr/share/doc/${owner}/copyright DESTINATION ${CMAKE_INSTALL_PREFIX}/share/gtune/licences
       RENAME ${owner} OPTIONAL)
endforeach()
