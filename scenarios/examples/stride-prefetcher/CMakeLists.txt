cmake_minimum_required(VERSION 3.22)
project(stride-prefetcher LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(stride-prefetcher MODULE stride.cpp)
target_link_libraries(stride-prefetcher PRIVATE laegis::laegis)
