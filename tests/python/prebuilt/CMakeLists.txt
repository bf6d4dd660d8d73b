# Lets pip make a wheel of the libraries in the folder BUILD, without compiling them again.
cmake_minimum_required(VERSION 3.21)
project(Prebuilt NONE)
add_custom_target(mopa)
add_custom_target(mopa_switch)
install(SCRIPT ${BUILD}/integrations/python/cmake_install.cmake COMPONENT python)
