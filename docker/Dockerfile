# Build from the repository's root: docker build --file docker/Dockerfile --tag racebook .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/packages scripts/install-packages scripts/
RUN scripts/install-packages build package
COPY . .
RUN scripts/package

FROM debian:12-slim
COPY --from=build /source/build/racebook_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/racebook_*.deb ca-certificates curl \
    && rm -rf /tmp/racebook_*.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data racebook \
    && install --directory --owner racebook --group racebook --mode 700 /data
COPY docker/serve docker/healthcheck /usr/local/bin/
ENV RACEBOOK_DATA=/data RACEBOOK_LISTEN=0.0.0.0:8080
USER 10001:10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["healthcheck"]
ENTRYPOINT ["serve"]
