# One bot on SQLite. docs/deployment.md has the steps.
name: stega-bot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: [PIP_EXTRA_INDEX_URL]
    image: stega-bot
    restart: unless-stopped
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
