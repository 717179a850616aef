# From the root of the repository: docker build -f deploy/Dockerfile -t freshet .
# Add --build-arg PACKAGES=chromium-headless-shell for pages that need a browser.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY deploy/notices.sh deploy/
RUN CGO_ENABLED=0 deploy/notices.sh >/NOTICES
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /freshet ./cmd/freshet

FROM debian:12-slim
ARG PACKAGES=
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /data freshet && install -d -o freshet -m 700 /data
COPY --from=build /freshet /usr/local/bin/freshet
COPY --from=build /NOTICES /usr/share/doc/freshet/
COPY LICENSE /usr/share/doc/freshet/
USER freshet
ENV FRESHET_DATA=/data FRESHET_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "freshet"]
CMD ["serve"]
