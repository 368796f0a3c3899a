# From the top folder: docker build -f deploy/Dockerfile -t sinew .
FROM debian:12 AS build
COPY . /source
WORKDIR /source
RUN ./run build
# The packages of the libraries that the program loads.
RUN ldd build/bin/sinew | awk '/=> \//{print $3}' | xargs realpath | sed 's#^/usr##; s#^#*#' \
    | xargs dpkg -S | grep -v '^diversion' | cut -d: -f1 | sort -u > /packages

FROM debian:12-slim
COPY --from=build /packages /packages
RUN apt-get update \
    && xargs apt-get install -y --no-install-recommends ca-certificates gstreamer1.0-plugins-good < /packages \
    && rm -r /var/lib/apt/lists \
    && useradd --system --groups video sinew \
    && install -d -o sinew /var/lib/sinew
COPY --from=build /source/build/bin/sinew /usr/local/bin/
USER sinew
WORKDIR /var/lib/sinew
EXPOSE 7420
ENTRYPOINT ["sinew"]
