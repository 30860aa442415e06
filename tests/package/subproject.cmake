include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(folder ${WORK}/add_subdirectory)
make_empty(${folder})
compile_as_consumer(${folder} add_subdirectory ${SOURCE}
  ${SOURCE}/scenarios/examples/workload/histogram.cpp)

run(${folder} ${CMAKE_COMMAND} --install build --prefix ${folder}/installed)
if(EXISTS ${folder}/installed)
  message(SEND_ERROR "The parent's install step has taken on the platform's files")
endif()
