# The service on one machine. docs/service.md says how to start it.
name: opfuzz

x-opfuzz: &opfuzz
  build: {context: ., target: cpu}
  platform: linux/amd64  # Paddle has no wheel for Linux on ARM
  init: true  # reaps the sandboxes of a slot that was killed
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    OPFUZZ_DB: postgresql://opfuzz@postgres:5432/opfuzz
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    OPFUZZ_BROKER: redis://:${REDIS_PASSWORD:?set it in .env, with letters and digits only}@redis:6379/0
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  logging:
    driver: json-file  # another default, such as journald, refuses these options
    options: {max-size: 10m, max-file: "3"}

x-worker: &worker
  <<: *opfuzz
  shm_size: 1gb
  stop_grace_period: 90s  # to finish its shards
  ulimits: {core: 0}
  healthcheck:
    test: [CMD, opfuzz, doctor, workers, --here]
    interval: 60s
    timeout: 20s
    start_period: 120s

services:
  redis:
    image: redis:7-alpine
    user: redis
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, -p, "6379", ping]
      interval: 5s

  postgres:
    image: postgres:15-bookworm
    user: postgres
    command: [postgres, -c, max_connections=300]  # one for each slot
    environment:
      POSTGRES_USER: opfuzz
      POSTGRES_DB: opfuzz
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens on its socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, opfuzz]
      interval: 5s
      start_period: 60s

  migrate:
    <<: *opfuzz
    command: [opfuzz, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  beat:
    <<: *opfuzz
    command: [opfuzz, beat, --config, /etc/opfuzz/campaigns.toml]
    volumes: ["./deploy:/etc/opfuzz:ro"]  # the folder, so that an editor may replace the file
    healthcheck:
      test: [CMD, opfuzz, doctor, beat, --here]
      interval: 60s
      timeout: 20s
      start_period: 30s

  web:
    <<: *opfuzz
    command: [opfuzz, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      OPFUZZ_TOKEN: ${OPFUZZ_TOKEN:-}  # without one, the pages only read
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *worker
    # One slot each: `--scale worker=N` gives N cores.
    command: [opfuzz, worker, --device, cpu, --jobs, "${WORKER_JOBS:-1}"]
    deploy: {replicas: 2}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ., target: gpu, args: {CUDA: "${CUDA:-cu130}"}}
    command: [opfuzz, worker, --device, gpu]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

volumes:
  redis:
  postgres:
