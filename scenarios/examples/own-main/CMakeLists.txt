cmake_minimum_required(VERSION 3.22)
project(own-main LANGUAGES CXX)

find_package(laegis REQUIRED)
add_executable(own-main main.cpp)
target_link_libraries(own-main PRIVATE laegis::laegis)
