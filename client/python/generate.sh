#!/usr/bin/env bash
# Generates anyview/v1 from the API's schema. The result is committed, so that pip needs no protoc.
set -euo pipefail
cd "$(dirname "$0")"
protoc --proto_path=../../proto --python_out=. --mypy_out=quiet:. \
  anyview/v1/{geometry,models,points,recognizer,scene,track,verdict}.proto
