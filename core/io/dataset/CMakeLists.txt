add_library(anyview_dataset
  checks.cc dataset.cc manifest.cc)
target_link_libraries(anyview_dataset PUBLIC anyview_cloud_file)
