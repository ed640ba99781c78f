add_library(anyview_recognize
  detector_model.cc early_stopping.cc model.cc session.cc view_checks.cc view_pool.cc)
target_link_libraries(anyview_recognize PUBLIC anyview_methods)
