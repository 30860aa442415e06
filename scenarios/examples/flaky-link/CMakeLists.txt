cmake_minimum_required(VERSION 3.22)
project(flaky-link LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(flaky-link MODULE retries.cpp)
target_link_libraries(flaky-link PRIVATE laegis::laegis)
