# From the root of the repository: docker build -f deploy/Dockerfile -t freshet .
# Add --build-arg PACKAGES= for a smaller image, without a browser.
ARG BINARY=source

FROM golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY deploy/notices.sh deploy/
RUN CGO_ENABLED=0 deploy/notices.sh >/NOTICES
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /freshet ./cmd/freshet

# GoReleaser brings the binary that it has built. BuildKit passes over the stage that is not chosen.
FROM scratch AS release
ARG TARGETARCH
COPY freshet /freshet
COPY bin/extras/NOTICES_linux_$TARGETARCH /NOTICES

FROM $BINARY AS binary

FROM debian:12-slim
ARG PACKAGES=chromium-headless-shell
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /data freshet && install -d -o freshet -m 700 /data
COPY --from=binary /freshet /usr/local/bin/freshet
COPY --from=binary /NOTICES /usr/share/doc/freshet/
COPY LICENSE /usr/share/doc/freshet/
LABEL org.opencontainers.image.source=https://github.com/freshet/freshet org.opencontainers.image.licenses=MIT
USER freshet
# Docker's default seccomp profile forbids the user namespaces that Chromium's sandbox needs: see docs/operations.md.
ENV FRESHET_DATA=/data FRESHET_LISTEN=0.0.0.0:8080 FRESHET_NO_BROWSER_SANDBOX=true
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "freshet"]
CMD ["serve"]
