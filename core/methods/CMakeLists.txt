# Every subdirectory is part of the build. Files named *_trainer.cc form a separate target, so that
# inference links no fitting code, simulation or libsvm.
file(GLOB_RECURSE method_sources CONFIGURE_DEPENDS *.cc)
set(trainer_sources ${method_sources})
list(FILTER method_sources EXCLUDE REGEX "_trainer\\.cc$")
list(FILTER trainer_sources INCLUDE REGEX "_trainer\\.cc$")

add_library(anyview_methods ${method_sources})
target_link_libraries(anyview_methods
  PUBLIC anyview_ml PRIVATE anyview_file_schema ${ANYVIEW_EIGEN})

if(NOT ANYVIEW_PYTHON_ONLY)
  add_library(anyview_trainers ${trainer_sources})
  target_link_libraries(anyview_trainers PUBLIC anyview_train_support)
endif()
