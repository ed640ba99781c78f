find_library(SVM_LIBRARY svm REQUIRED)
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)

add_library(anyview_fit
  embedding.cc kernel_fit.cc mlp_fit.cc normal_equations.cc pca.cc reduced_fit.cc svm_fit.cc
  point_network_fit.cc symmetric_fit.cc)
target_include_directories(anyview_fit SYSTEM PRIVATE ${SVM_INCLUDE_DIR})
target_link_libraries(anyview_fit PUBLIC anyview_ml PRIVATE ${ANYVIEW_EIGEN} ${SVM_LIBRARY})
