# One or two targets per directory. A directory links only those listed before it.
find_package(Eigen3 CONFIG REQUIRED)
# Eigen appears in no installed header, so the installed package does not depend on it.
set(ANYVIEW_EIGEN $<BUILD_INTERFACE:Eigen3::Eigen>)

set(directories base cloud kernels ml methods recognize detect track)
if(NOT ANYVIEW_PYTHON_ONLY)
  list(APPEND directories simulate train evaluate)
endif()
foreach(directory IN LISTS directories)
  add_subdirectory(${directory})
endforeach()
