include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

find_program(llvm llvm-config-19)
if(NOT llvm)
  skip("laegis cc needs clang-19 and llvm-19-dev")
endif()

# The tutorial's own commands, with nothing of the checkout and an empty cache.
set(folder ${WORK}/cuda)
make_empty(${folder})
file(COPY ${prefix}/share/laegis/scenarios/examples/cuda/ DESTINATION ${folder})
file(READ ${SOURCE}/docs/tutorials/cuda.md page)
string(REGEX MATCHALL "\nlaegis [^\n#]*" commands "${page}")
list(JOIN commands "" script)
file(WRITE ${folder}/tutorial.sh "${script}\n")
run(${folder} env PATH=${prefix}/bin:$ENV{PATH} XDG_CACHE_HOME=${folder}/cache sh -e tutorial.sh)
expect_match("${output}" "1024 x 1024 pixels, 0 wrong")
expect_match("${output}" "laegis-ifn [^\n]* exit status 0")
