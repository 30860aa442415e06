cmake_minimum_required(VERSION 3.22)
project(preencryption LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(preencryption MODULE history.cpp)
target_link_libraries(preencryption PRIVATE laegis::laegis)
