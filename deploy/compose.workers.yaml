# A bot, two workers and PostgreSQL. They share the key in the data volume.
name: stega-bot

x-database: &database
  STEGA_DATABASE_URL: postgresql://stega:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/stega
  STEGA_USE_WORKERS: "true"

services:
  bot:
    extends: {file: compose.yaml, service: bot}
    environment: *database
    depends_on: {postgres: {condition: service_healthy}}

  worker:
    extends: {file: compose.yaml, service: bot}
    image: stega-bot-worker # Two services that build one tag race for it.
    command: [worker]
    ports: !reset []
    environment: *database
    depends_on: {postgres: {condition: service_healthy}}
    deploy: {replicas: 2}

  postgres:
    image: postgres:15
    restart: unless-stopped
    mem_limit: 1024g
    memswap_limit: 1024g
    environment:
      POSTGRES_USER: stega
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stega]
      interval: 5s
    volumes: ["postgres:/var/lib/postgresql/data"]

volumes:
  data:
  postgres:
