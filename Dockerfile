FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X sluice/internal/base/version.release=$VERSION" -o /sluice .

FROM alpine:3.22
# 9999 is also the user of Flink's image, so that both can share a volume of checkpoints.
RUN addgroup -g 9999 sluice && adduser -D -H -u 9999 -G sluice sluice && \
    mkdir -p /var/lib/sluice/state && chown -R 9999:9999 /var/lib/sluice
COPY --from=build /sluice /usr/local/bin/sluice
COPY LICENSE /usr/share/licenses/sluice/LICENSE
USER 9999:9999
WORKDIR /var/lib/sluice
ENV SLUICE_LISTEN=0.0.0.0:8080
ENV SLUICE_DATA=/var/lib/sluice
VOLUME /var/lib/sluice
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/livez"]
ENTRYPOINT ["sluice"]
CMD ["serve"]
