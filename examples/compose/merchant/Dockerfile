ARG BUILDER=golang:1.26-alpine

FROM ${BUILDER} AS build
WORKDIR /src
COPY main.go .
ENV CGO_ENABLED=0
RUN ["go", "build", "-trimpath", "-o", "/merchant", "main.go"]

FROM scratch
COPY --from=build /merchant /merchant
ENTRYPOINT ["/merchant"]
