cmake_minimum_required(VERSION 3.22)
project(tee-io LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(tee-io MODULE ide_link.cpp sealed_dma.cpp)
target_link_libraries(tee-io PRIVATE laegis::laegis)
