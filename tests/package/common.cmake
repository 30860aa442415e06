cmake_minimum_required(VERSION 3.22)

set(prefix ${WORK}/prefix)
set(laegis ${prefix}/bin/laegis)

# run(FOLDER command...) fails the test unless the command succeeds, and sets `output`.
function(run folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${folder}
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "In ${folder}, `${command}` ended with ${status}:\n${output}${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_match text pattern)
  if(NOT text MATCHES "${pattern}")
    message(SEND_ERROR "Nothing matches `${pattern}` in:\n${text}")
  endif()
endfunction()

function(expect_no_match text pattern)
  if(text MATCHES "${pattern}")
    message(SEND_ERROR "`${CMAKE_MATCH_0}` should not be in:\n${text}")
  endif()
endfunction()

# Ends the script. It counts as skipped, unless it has failed already; see may-skip.
macro(skip reason)
  file(WRITE $ENV{SKIP_FILE} "Skipped: ${reason}\n")
  return()
endmacro()

function(make_empty folder)
  file(REMOVE_RECURSE ${folder})
  file(MAKE_DIRECTORY ${folder})
endfunction()

# Runs it in an empty folder outside the checkout.
function(expect_main_job program)
  run(${WORK} mktemp --directory)
  string(STRIP "${output}" elsewhere)
  run(${elsewhere} ${program} compare demo)
  file(REMOVE_RECURSE ${elsewhere})
  foreach(scheme plain ideal baseline laegis-ifn)
    expect_match("${output}" " ${scheme} [^\n]*output verified")
  endforeach()
endfunction()

# The command that configures the project in the current folder into build/.
set(configure ${CMAKE_COMMAND} -S . -B build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
  -DCMAKE_PREFIX_PATH=${prefix})
if(CCACHE)
  set(ENV{CMAKE_CXX_COMPILER_LAUNCHER} ${CCACHE})
  set(ENV{CCACHE_BASEDIR} ${WORK})
endif()
