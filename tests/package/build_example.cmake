include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(folder ${WORK}/examples/${EXAMPLE})
make_empty(${folder})
file(COPY ${prefix}/share/laegis/scenarios/examples/${EXAMPLE}/ DESTINATION ${folder})
run(${folder} ${configure} -DCMAKE_BUILD_TYPE=Release
  "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wconversion -Werror -Wno-restrict") # GCC bug 105329
run(${folder} ${CMAKE_COMMAND} --build build)
