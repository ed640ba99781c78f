add_library(anyview_base
  cgroup.cc errors.cc parallel.cc random.cc sort.cc)
target_link_libraries(anyview_base
  PUBLIC absl::status absl::statusor absl::strings fmt::fmt Threads::Threads
  PRIVATE hwy::hwy_contrib)
target_include_directories(anyview_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(anyview_base PUBLIC cxx_std_20)
