# The installed headers. The list is closed under inclusion: test_packages.py compiles each one from
# the installed tree.
set(ANYVIEW_PUBLIC_HEADERS
  client/client.h
  client/credentials.h
  client/model_choice.h
  client/recognition_stream.h
  client/track_stream.h
  core/anyview.h
  core/base/errors.h
  core/cloud/box.h
  core/cloud/point_cloud.h
  core/cloud/point_statistics.h
  core/cloud/pose.h
  core/cloud/records.h
  core/cloud/vec3.h
  core/detect/background.h
  core/detect/find_objects.h
  core/detect/scene.h
  core/io/model/built_in_model.h
  core/io/model/model_file.h
  core/methods/feature_extractor.h
  core/methods/method.h
  core/ml/calibration.h
  core/ml/scores.h
  core/recognize/early_stopping.h
  core/recognize/find.h
  core/recognize/model.h
  core/recognize/session.h
  core/recognize/verdict.h
  core/recognize/view_checks.h
  core/recognize/view_pool.h
  core/track/site.h
  core/track/track.h
  core/track/tracker.h
  wire/site_json.h)

# The messages and stubs of the gRPC API, in anyview/v1.
set(ANYVIEW_PUBLIC_GENERATED_HEADERS
  geometry.pb.h models.grpc.pb.h models.pb.h points.pb.h recognizer.grpc.pb.h recognizer.pb.h
  scene.pb.h track.pb.h verdict.pb.h)
