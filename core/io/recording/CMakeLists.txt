find_package(BZip2 REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(RecordingLibraries REQUIRED IMPORTED_TARGET liblz4 libzstd sqlite3 yaml-cpp)

add_library(anyview_recording
  bag_directory.cc chunk_loader.cc chunked_source.cc container_format.cc decompression.cc
  input_file.cc mcap_format.cc message_decoder.cc message_source.cc pose_history.cc pose_resolver.cc
  recording_file.cc recording_reader.cc ros1_bag_format.cc ros_messages.cc sqlite_source.cc
  topic_selection.cc transform_tree.cc)
target_link_libraries(anyview_recording
  PUBLIC anyview_cloud_file
  PRIVATE BZip2::BZip2 Eigen3::Eigen PkgConfig::RecordingLibraries ZLIB::ZLIB)
