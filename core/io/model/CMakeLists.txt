add_library(anyview_model_file
  model_file.cc stored_detector.cc stored_model.cc)
target_link_libraries(anyview_model_file
  PUBLIC anyview_files anyview_recognize PRIVATE anyview_file_schema OpenSSL::Crypto)

# In an object file of its own, so that only programs that load the built-in model contain it.
set(built_in_model ${PROJECT_SOURCE_DIR}/models/road.anyview)
target_sources(anyview_model_file PRIVATE built_in_model.cc)
set_source_files_properties(built_in_model.cc PROPERTIES
  COMPILE_DEFINITIONS ANYVIEW_BUILT_IN_MODEL_PATH="${built_in_model}"
  OBJECT_DEPENDS ${built_in_model} SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
