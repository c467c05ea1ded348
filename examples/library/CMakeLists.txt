cmake_minimum_required(VERSION 3.18)
project(preview CXX)

find_package(opferry 0.1 REQUIRED)

add_executable(preview preview.cpp)
target_link_libraries(preview PRIVATE opferry::opferry)
