include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(folder ${WORK}/versions)
make_empty(${folder})
file(COPY ${consumer_project} DESTINATION ${folder})
file(TOUCH ${folder}/empty.cpp)
list(APPEND configure -DROUTE=find_package -DPLUGIN=empty.cpp)

function(expect_refusal cause)
  execute_process(COMMAND ${configure} ${ARGN} WORKING_DIRECTORY ${folder}
    OUTPUT_QUIET ERROR_VARIABLE errors)
  string(REGEX REPLACE "[ \n]+" " " errors "${errors}")
  expect_match("${errors}" "${cause}")
endfunction()

run(${folder} ${configure} -DFROM=${RELEASE})
run(${folder} ${configure} -DFROM=0.1)
expect_refusal("compatible with requested version \"${RELEASE}.1\"" -DFROM=${RELEASE}.1)

file(WRITE ${folder}/other/systemc.pc "Name: SystemC\nDescription: another\nVersion: 1.0\n")
file(TOUCH ${folder}/other/SystemCLanguageConfig.cmake)
file(WRITE ${folder}/other/SystemCLanguageConfigVersion.cmake "set(PACKAGE_VERSION 1.0)")
file(REMOVE_RECURSE ${folder}/build)
set(ENV{PKG_CONFIG_PATH} ${folder}/other)
expect_refusal("built with SystemC [^ ]+, which ${SYSTEMC_FINDER} does not find" -DFROM=${RELEASE}
  -DSystemCLanguage_DIR=${folder}/other)

# The loader and the linker must speak of the same interface version.
file(GLOB_RECURSE library ${prefix}/liblaegis.so.*)
string(REGEX MATCH "[0-9]+$" soversion "${library}")
file(STRINGS ${library} marks REGEX "^laegis_interface_")
expect_match("${marks}" "^laegis_interface_${soversion}(;|$)")
