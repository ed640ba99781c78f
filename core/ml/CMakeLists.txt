add_library(anyview_ml
  calibration.cc kernel_classifier.cc point_network.cc reduced_classifier.cc regression.cc scores.cc
  symmetric_classifier.cc templates.cc)
target_link_libraries(anyview_ml PUBLIC anyview_kernels PRIVATE ${ANYVIEW_EIGEN})

if(NOT ANYVIEW_PYTHON_ONLY)
  add_subdirectory(fit)
endif()
