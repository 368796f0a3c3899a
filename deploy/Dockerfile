# From the top folder: docker build -f deploy/Dockerfile -t sinew .
FROM debian:12 AS build
COPY . /source
WORKDIR /source
RUN ./run package

FROM debian:12-slim
COPY --from=build /source/build/sinew_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/sinew_*.deb \
    && rm -r /var/lib/apt/lists /tmp/sinew_*.deb \
    && useradd --system --groups video sinew \
    && install -d -o sinew /var/lib/sinew
USER sinew
# Frames that a take's file refuses go to /var/lib/sinew/rescued.
ENV XDG_STATE_HOME=/var/lib
WORKDIR /var/lib/sinew
EXPOSE 7420
ENTRYPOINT ["sinew"]
