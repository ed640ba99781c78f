# Any Debian 12 image.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
COPY . /src
RUN /src/deploy/setup.sh package

FROM ${BASE}
COPY --from=build /src/build/release/anyview_*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates /tmp/anyview_*.deb \
 && mkdir /models \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/*
USER 65532:65532
EXPOSE 50051 50052 9464
ENTRYPOINT ["anyview-server"]
