# anyview._native. setup.py names the interpreter; the tests use Debian's.
find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

Python_add_library(anyview_python MODULE WITH_SOABI array_cloud.cc module.cc)
target_link_libraries(anyview_python PRIVATE anyview_core anyview_wire pybind11::headers)
set_target_properties(anyview_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python
  CXX_VISIBILITY_PRESET hidden DISABLE_PRECOMPILE_HEADERS ON)
# Hides the static libraries' symbols, since another plugin in the process may have its own copies.
target_link_options(anyview_python PRIVATE -Wl,--exclude-libs,ALL)
