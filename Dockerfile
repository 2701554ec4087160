#   docker build -t tubular --build-arg TUBULAR_VERSION=$(git describe --tags --always) .
#   docker run -e TUBULAR_TOKEN -p 8080:8080 -v "$PWD/my-models:/models:ro" tubular

FROM mambaorg/micromamba:2 AS micromamba

FROM golang:1.27-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TUBULAR_VERSION
RUN ./build.sh dist && mkdir -p /image/opt/tubular /image/models && tar -xzf dist/tubular-*.tar.gz -C /image/opt/tubular --strip-components=1

FROM debian:trixie-slim
# For a GPU, name the Vulkan loader and what the card's driver needs, as docs/gpu.md shows.
ARG GPU_PACKAGES
RUN if [ -n "$GPU_PACKAGES" ]; then \
      apt-get update && apt-get install -y --no-install-recommends $GPU_PACKAGES && rm -r /var/lib/apt/lists/*; \
    fi
COPY --from=build /image /
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/opt/tubular/tubular"]
# It refuses to start until it is given TUBULAR_TOKEN or --public.
CMD ["serve", "--addr", ":8080", "--models", "/models"]
