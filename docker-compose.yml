# Needs a file named .env with two secrets of your own. See docs/operating.md.
name: tagsite

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    TAGSITE_SECRET_KEY: ${TAGSITE_SECRET_KEY:?set it in .env, for example to the output of openssl rand -hex 32}
    TAGSITE_DATABASE_URL: postgres://tagsite:${POSTGRES_PASSWORD:?set it in .env}@postgres/tagsite
    TAGSITE_BROKER_URL: redis://redis:6379/0
    TAGSITE_LOG_FORMAT: ${TAGSITE_LOG_FORMAT:-json}
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, tagsite, ready]
    interval: 2m
    timeout: 30s
    start_period: 1m

services:
  web:
    <<: *site
    command: [web, --host, 0.0.0.0, --port, "8000"]
    # Loopback only: other machines come through a proxy that adds HTTPS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      timeout: 10s
      start_period: 1m

  scheduler:
    <<: *site
    command: [scheduler]

  # Fresh uploads have these two to themselves.
  index:
    <<: *site
    command: [worker, --queues, index]

  pictures:
    <<: *site
    command: [worker, --queues, pictures]

  bulk:
    <<: *site
    command: [worker, --queues, bulk]

  training:
    <<: *site
    command: [worker, --queues, training]

  fetching:
    <<: *site
    command: [worker, --queues, fetching]

  video:
    <<: *site
    command: [worker, --queues, video]

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tagsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tagsite]
      interval: 5s
      retries: 12

  # It only wakes workers, and the scheduler resends what it forgets, so it needs no volume.
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

volumes:
  data:
  cache:
  postgres:
