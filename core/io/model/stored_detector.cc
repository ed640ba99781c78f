#include "core/io/model/stored_detector.h"

namespace anyview {
namespace {

using StoredLayers = google::protobuf::RepeatedPtrField<v1::StoredLinearMap>;

void SerializeNetwork(const PointNetwork& network, StoredLayers& stored) {
  for (const DenseLayer& layer : network.layers) {
    v1::StoredLinearMap& map = *stored.Add();
    map.mutable_weights()->Add(layer.weights.begin(), layer.weights.end());
    map.mutable_bias()->Add(layer.bias.begin(), layer.bias.end());
  }
}

// With the wrong number of layers, all are left empty, which validation rejects.
PointNetwork DeserializeNetwork(const StoredLayers& stored) {
  PointNetwork network;
  if (stored.size() != std::ssize(network.layers)) return network;
  for (int i = 0; i < stored.size(); ++i) {
    const v1::StoredLinearMap& map = stored[i];
    network.layers[i] = {{map.weights().begin(), map.weights().end()},
                         {map.bias().begin(), map.bias().end()}};
  }
  return network;
}

}  // namespace

void SerializeDetector(const DetectorModel& detector, v1::StoredDetector& stored) {
  SerializeNetwork(detector.proposal_network, *stored.mutable_proposal_layers());
  SerializeNetwork(detector.refinement_network, *stored.mutable_refinement_layers());
  stored.set_max_length(detector.max_length);
  v1::StoredFusion& fusion = *stored.mutable_fusion();
  fusion.set_detector_exponent(detector.fusion.detector_exponent);
  fusion.set_classifier_exponent(detector.fusion.classifier_exponent);
  fusion.set_objectness(detector.fusion.objectness);
  fusion.set_familiarity(detector.fusion.familiarity);
  fusion.set_agreement(detector.fusion.agreement);
  fusion.set_bias(detector.fusion.bias);
  fusion.set_small_class_bias(detector.fusion.small_class_bias);
}

DetectorModel DeserializeDetector(const v1::StoredDetector& stored) {
  const v1::StoredFusion& fusion = stored.fusion();
  return {DeserializeNetwork(stored.proposal_layers()),
          DeserializeNetwork(stored.refinement_layers()),
          stored.max_length(),
          {fusion.detector_exponent(), fusion.classifier_exponent(), fusion.objectness(),
           fusion.familiarity(), fusion.agreement(), fusion.bias(), fusion.small_class_bias()}};
}

}  // namespace anyview
