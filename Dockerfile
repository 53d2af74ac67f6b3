# docker build -t paysandbox .
#
# This file builds with BuildKit and with the classic builder that testcontainers uses. Only BuildKit
# sets BUILDPLATFORM and TARGETARCH; without them the image is for the engine's own architecture.

ARG BUILDER=golang:1.26-alpine

FROM --platform=${BUILDPLATFORM:-linux} ${BUILDER} AS build
WORKDIR /empty
WORKDIR /src
COPY . .
ARG TARGETARCH VERSION GOPROXY
ENV CGO_ENABLED=0 GOARCH=${TARGETARCH} GOTOOLCHAIN=auto \
    GOFLAGS="'-ldflags=-s -w -X github.com/paysandbox/paysandbox/sandbox/internal/version.release=${VERSION}'"
RUN ["go", "build", "-trimpath", "-buildvcs=false", "-o", "/paysandbox", "."]

FROM scratch
COPY --from=build /paysandbox /usr/local/bin/paysandbox
# A volume mounted here takes this owner, so that --tls-ca-out can write to it.
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
WORKDIR /data
ENV PAYSANDBOX_LISTEN=:8402
EXPOSE 8402
HEALTHCHECK --interval=2s --timeout=6s --start-period=30s CMD ["paysandbox", "health"]
ENTRYPOINT ["paysandbox"]
