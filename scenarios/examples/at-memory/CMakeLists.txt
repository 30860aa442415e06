cmake_minimum_required(VERSION 3.22)
project(at-memory LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(at-memory MODULE at_hbm.cpp)
target_link_libraries(at-memory PRIVATE laegis::laegis)
