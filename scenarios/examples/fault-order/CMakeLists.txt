cmake_minimum_required(VERSION 3.22)
project(fault-order LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(fault-order MODULE resident_first.cpp)
target_link_libraries(fault-order PRIVATE laegis::laegis)
