# One bot on SQLite. docs/deployment.md has the steps.
name: stega-bot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: [PIP_EXTRA_INDEX_URL]
    image: stega-bot
    # The entry point holds the container still after a settings error, so that is no restart.
    restart: unless-stopped
    env_file: [{path: .env, required: false}]
    environment:
      STEGA_WEBHOOK_HOST: 0.0.0.0
      STEGA_WEBHOOK_PORT: ${STEGA_WEBHOOK_PORT:-8443}
    ports: ["127.0.0.1:${STEGA_WEBHOOK_PORT:-8443}:${STEGA_WEBHOOK_PORT:-8443}"]
    # Secrets are in memory. Docker allows no swap only where these two limits are equal.
    mem_limit: 1024g
    memswap_limit: 1024g
    stop_grace_period: 130s
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: {core: 0}
    tmpfs: [/tmp]
    volumes: ["data:/data"]

volumes:
  data:
