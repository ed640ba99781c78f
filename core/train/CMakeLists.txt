# What the methods' trainers are built on.
add_library(anyview_train_support
  arrival.cc augment.cc calibrate.cc early_stopping_fit.cc example.cc sample_plan.cc trainer.cc
  training_set.cc validation_sample.cc)
target_link_libraries(anyview_train_support PUBLIC anyview_fit anyview_recognize anyview_simulate)

find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(anyview_train train.cc)
target_link_libraries(anyview_train PUBLIC anyview_trainers PRIVATE ${UTF8PROC_LIBRARY})

add_library(anyview_train_detector
  detector_fit.cc detector_samples.cc simulated_sweeps.cc sweep_examples.cc train_model.cc)
target_link_libraries(anyview_train_detector PUBLIC anyview_detect anyview_train anyview_world)
