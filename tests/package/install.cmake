include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

file(REMOVE_RECURSE ${prefix})
make_empty(${WORK}/first-prefix)
run(${WORK} ${CMAKE_COMMAND} --install ${BINARY} --prefix ${WORK}/first-prefix --strip)
file(RENAME ${WORK}/first-prefix ${prefix})
