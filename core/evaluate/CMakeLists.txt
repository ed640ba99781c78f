add_library(anyview_evaluate
  cross_validation.cc folds.cc metrics.cc parameter_grid.cc summary.cc
  detection_matching.cc detection_metrics.cc miss_cause.cc sweep_evaluation.cc
  study.cc study_trials.cc tracking_evaluation.cc tracking_metrics.cc)
target_link_libraries(anyview_evaluate PUBLIC anyview_track anyview_train)
