#!/usr/bin/env bash
# Installs the missing dependencies on Debian 12, and builds.
#   deploy/setup.sh build     both programs, in build/release/bin
#   deploy/setup.sh demo      build, then run `anyview demo`
#   deploy/setup.sh test      build, then run the tests
#   deploy/setup.sh package   build, then make the .deb files in build/release
#   deploy/setup.sh python    only install what `pip install .` needs
# Further arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  ccache cmake g++ grpc-proto libabsl-dev libassimp-dev libcli11-dev libeigen3-dev libfmt-dev
  libgrpc++-dev libhwy-dev liblzf-dev libpng-dev libprotobuf-dev libspdlog-dev libssl-dev
  libsvm-dev libutf8proc-dev ninja-build nlohmann-json3-dev pkg-config prometheus-cpp-dev
  libevent-dev proj-data protobuf-compiler-grpc sqlite3
  libbz2-dev liblz4-dev libsqlite3-dev libyaml-cpp-dev libzstd-dev
  fonts-dejavu-core fonts-unifont libfontconfig-dev libfreetype-dev libraqm-dev
  # Undeclared dependencies of Debian's prometheus-cpp-dev.
  civetweb libcivetweb-dev libcurl4-openssl-dev zlib1g-dev
)
action=${1:-}
case $action in
  python)
    exec deploy/install-packages.sh ccache cmake g++ libabsl-dev libeigen3-dev libfmt-dev \
      libhwy-dev libprotobuf-dev libssl-dev ninja-build protobuf-compiler pybind11-dev \
      python3-{dev,venv}
    ;;
  build | demo) options=() ;;
  test)
    packages+=(libgmock-dev libgtest-dev openssl xz-utils python3-{grpcio,numpy,protobuf,pytest,yaml})
    packages+=(pybind11-dev python3-dev)
    options=(-DANYVIEW_TESTS=ON)
    ;;
  package)
    packages+=(dpkg-dev file)
    options=()
    ;;
  *)
    echo "usage: $0 build|demo|test|package|python [CMAKE_OPTION...]" >&2
    exit 2
    ;;
esac

deploy/install-packages.sh "${packages[@]}"
cmake --preset release "${options[@]}" "${@:2}"
cmake --build --preset release
case $action in
  demo) build/release/bin/anyview demo ;;
  test)
    ctest --preset release --parallel "$(nproc)" --label-exclude end_to_end |
      grep --line-buffered --invert-match --extended-regexp '^ *Start +[0-9]+: '
    /usr/bin/python3 -m pytest -q -ra
    ;;
  package) cpack --config build/release/CPackConfig.cmake -B build/release ;;
esac
