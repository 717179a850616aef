# Freshet on PostgreSQL and Valkey, with one web node and three workers: see docs/cluster.md.
# This file has not been run. The same setup by hand is what the tests cover.
name: freshet

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    FRESHET_DATA: /tmp/freshet
    FRESHET_CATALOG: postgres://freshet@postgres/freshet
    FRESHET_ARCHIVE: postgres://freshet@postgres/freshet
    FRESHET_FRONTIER: redis://valkey:6379
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }

services:
  web:
    <<: *node
    command: [serve, --role, web, --listen, "0.0.0.0:8080"]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *node
    command: [serve, --role, worker]
    deploy: { replicas: 3 }

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: freshet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, freshet]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, ""]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
