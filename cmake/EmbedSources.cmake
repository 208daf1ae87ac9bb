# gtune_embed_sources(TARGET FUNCTION GLOB... [ROOT folder]) adds `const gtune::SourceTree& gtune::FUNCTION()` to TARGET.
# It holds the text of each file under its path from ROOT or the project's root, so gtune needs no files beside it.
function(gtune_embed_sources target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" ROOT "")
  if(NOT arg_ROOT)
    set(arg_ROOT ${PROJECT_SOURCE_DIR})
  endif()
  file(GLOB files CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  set(script ${PROJECT_SOURCE_DIR}/cmake/WriteEmbeddedSources.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${arg_ROOT} -DFUNCTION=${function} "-DFILES=${files}"
            -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
