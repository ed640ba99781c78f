find_package(Eigen3 CONFIG REQUIRED)

add_library(anyview_sequence box_conversion.cc csv_sequence.cc kitti_sequence.cc
  recording_sequence.cc sequence.cc sequence_writer.cc)
target_link_libraries(anyview_sequence PUBLIC anyview_recording PRIVATE Eigen3::Eigen)
