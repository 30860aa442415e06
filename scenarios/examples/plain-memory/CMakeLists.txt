cmake_minimum_required(VERSION 3.22)
project(plain-memory LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(plain-memory MODULE plain_hbm.cpp)
target_link_libraries(plain-memory PRIVATE laegis::laegis)
