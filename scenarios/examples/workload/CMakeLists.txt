cmake_minimum_required(VERSION 3.22)
project(workload LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(workload MODULE histogram.cpp)
target_link_libraries(workload PRIVATE laegis::laegis)
