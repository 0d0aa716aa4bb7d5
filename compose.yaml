# cp .env.example .env, fill in its secrets, then: docker compose up --build
name: onceward

x-database: &database
  ONCEWARD_DATABASE_URL: postgresql://onceward@postgres:5432/onceward
  # Apart from the URL, so that it needs no percent-encoding.
  PGPASSWORD: ${POSTGRES_PASSWORD:?copy .env.example to .env and fill it in}
  # Passed on only if it is set.
  ONCEWARD_STATEMENT_SECONDS:

x-broker: &broker
  ONCEWARD_BROKER_URL: redis://:${REDIS_PASSWORD:?copy .env.example to .env and fill it in}@redis:6379/0

# Passed on only if they are set. With no store, artifacts stay in PostgreSQL.
x-store: &store
  ONCEWARD_ARTIFACT_URL:
  AWS_ENDPOINT_URL:
  AWS_REGION:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:

x-onceward: &onceward
  build: .
  # Process 1 ignores a signal that it has no handler for yet.
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-checked: &checked
  # `onceward health` starts Python, which takes most of a second of CPU.
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    # A worker uses up to 9 connections.
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    environment:
      POSTGRES_USER: onceward
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      interval: 2s
      # Over TCP: the server that first creates the database listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, onceward]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command:
      [redis-server, --port, "6379", --appendonly, "yes", --maxmemory-policy, noeviction,
       --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *checked
      interval: 2s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  migrate:
    <<: *onceward
    restart: "no"
    command: [onceward, migrate]
    environment: *database
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *onceward
    command: [onceward, worker]
    # Every `up` without --scale goes back to this number.
    deploy: {replicas: "${WORKERS:-2}"}
    environment:
      <<: [*database, *broker, *store]
      ONCEWARD_APP: ${ONCEWARD_APP:-shop:fleet}
      ONCEWARD_HTTP_ADDRESS: 0.0.0.0
      ONCEWARD_HTTP_PORT: "9465"
      ONCEWARD_LOG_FORMAT: ${ONCEWARD_LOG_FORMAT:-json}
      SHOP_FOLDER: /data/shop
      # These are passed on only if they are set.
      ONCEWARD_CONCURRENCY:
      ONCEWARD_LEASE_SECONDS:
      ONCEWARD_TAKEOVER_SECONDS:
      ONCEWARD_GRACE_SECONDS:
      ONCEWARD_RUNS_PER_OWNER:
      ONCEWARD_HOOK_SECONDS:
      ONCEWARD_LOST_THREADS:
      ONCEWARD_MODEL_REQUEST_SECONDS:
      ONCEWARD_PROVIDER_WAIT_SECONDS:
      ONCEWARD_LOG_LEVEL:
      SHOP_MODEL:
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      GOOGLE_API_KEY:
      GOOGLE_GEMINI_BASE_URL:
      AWS_BEARER_TOKEN_BEDROCK:
      AWS_DEFAULT_REGION:
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME:
    # No port is published, so that any number of workers can run.
    expose: ["9465"]
    volumes: ["${APP_FOLDER:-./examples}:/app:ro", "data:/data"]
    # A drain lets each tool call finish (120 s by default), and then waits a lease for late ones.
    stop_grace_period: ${STOP_GRACE_PERIOD:-150s}
    healthcheck:
      <<: *checked
      test: [CMD, onceward, health]
    depends_on: &ready
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}

  metrics:
    <<: *onceward
    command: [onceward, metrics]
    environment:
      <<: *database
      ONCEWARD_HTTP_ADDRESS: 0.0.0.0
      ONCEWARD_HTTP_PORT: "9464"
      ONCEWARD_LOG_FORMAT: ${ONCEWARD_LOG_FORMAT:-json}
    ports: ["127.0.0.1:${METRICS_PORT:-9464}:9464"]
    healthcheck:
      <<: *checked
      test: [CMD, onceward, health]
    depends_on:
      migrate: {condition: service_completed_successfully}

  flower:
    <<: *onceward
    command: [onceward, flower, --address, 0.0.0.0, --port, "5555"]
    environment:
      <<: *broker
      ONCEWARD_FLOWER_AUTH: onceward:${FLOWER_PASSWORD:?copy .env.example to .env and fill it in}
    ports: ["127.0.0.1:${FLOWER_PORT:-5555}:5555"]
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:5555/healthcheck')"]
    depends_on:
      redis: {condition: service_healthy}

  console:
    <<: *onceward
    command: [onceward, console, --address, 0.0.0.0, --port, "8000"]
    environment:
      <<: [*database, *broker, *store]
      ONCEWARD_CONSOLE_TOKEN: ${ONCEWARD_CONSOLE_TOKEN:?copy .env.example to .env and fill it in}
    ports: ["127.0.0.1:${CONSOLE_PORT:-8000}:8000"]
    volumes: ["data:/data:ro"]
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
    depends_on: *ready

volumes:
  postgres:
  redis:
  data:
