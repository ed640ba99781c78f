find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TextRendering REQUIRED IMPORTED_TARGET fontconfig freetype2 raqm)

# The only sources that include CLI11.
set(flag_sources
  evaluate_sweeps_options.cc experiments.cc labeled_region_options.cc main.cc method_options.cc shared_options.cc)
set(command_sources
  classify.cc console.cc convert.cc dataset_loading.cc demo.cc evaluate.cc file_guard.cc find.cc
  find_files.cc hints.cc inspect.cc inspect_recording.cc inspect_report.cc
  json.cc load.cc load_driver.cc model_report.cc models.cc
  objects.cc predictions.cc process.cc simulate.cc simulate_scenes.cc stream.cc study.cc
  find_report.cc sweep_inputs.cc train.cc train_inputs.cc verdicts.cc
  evaluate_sweeps.cc report/detection_html.cc report/detection_json.cc report/detection_picture.cc
  report/detection_tables.cc report/evaluation_html.cc report/evaluation_json.cc
  report/evaluation_tables.cc report/html.cc report/image.cc report/plot.cc
  report/scene_picture.cc report/study_html.cc report/study_json.cc report/study_tables.cc
  report/text_renderer.cc report/tracking_report.cc)
set(track_sources
  track.cc track_console.cc track_export.cc track_inputs.cc track_labels.cc track_log.cc
  track_runner.cc track_views.cc report/track_points.cc report/track_report.cc)
include(report/track_page/bundle.cmake)

add_executable(anyview ${command_sources} ${flag_sources} ${track_sources} ${track_page_source})
target_link_libraries(anyview PRIVATE
  anyview_client anyview_dataset anyview_model_file anyview_server anyview_evaluate
  anyview_sequence anyview_track anyview_train_detector anyview_world PkgConfig::TextRendering
  CLI11::CLI11 PNG::PNG nlohmann_json::nlohmann_json)
target_compile_definitions(anyview PRIVATE ANYVIEW_VERSION="${PROJECT_VERSION}")
# The computation is in the libraries; optimizing CLI11 and JSON further only slows the build.
target_compile_options(anyview PRIVATE -O1)

# Few translation units, since the CLI11, JSON and gRPC headers are slow to compile.
set_target_properties(anyview PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${flag_sources} PROPERTIES UNITY_GROUP flags)
set_source_files_properties(${command_sources} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(${track_sources} PROPERTIES UNITY_GROUP track)
