apiVersion: v2
name: anyview
description: Classifies the objects in lidar point clouds, over gRPC
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
