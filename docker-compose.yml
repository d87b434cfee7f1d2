# docker compose up -d --scale worker=2
# docker compose exec api cat /secrets/contopic_write_keys
name: contopic

x-contopic: &contopic
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{path: .env, required: false}]
  environment:
    CONTOPIC_SECRETS_DIR: /secrets
  # Encoders are downloaded into `hub` once, for all containers.
  volumes: ["secrets:/secrets:ro", "hub:/hub", /data, /tmp]

x-lasting: &lasting
  <<: *contopic
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *lasting
  healthcheck:
    test: [CMD-SHELL, "find /data/cache/worker-alive -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 30s

services:
  secrets:
    <<: *contopic
    command: [secrets, /secrets]
    volumes: ["secrets:/secrets"]
    network_mode: none

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: contopic
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
    volumes: ["secrets:/secrets:ro", "postgres:/var/lib/postgresql/data"]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=contopic]
      interval: 3s
      start_period: 60s

  redis:
    image: redis:8
    restart: unless-stopped
    user: "10001"
    # It holds only wake-ups and a cache, so it keeps nothing on disk.
    command: [redis-server, /secrets/redis.conf, --save, ""]
    volumes: ["secrets:/secrets:ro"]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/redis_password) redis-cli ping | grep -q PONG"]
      interval: 3s
      start_period: 30s

  migrate:
    <<: *contopic
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *lasting
    command: [serve, --host, 0.0.0.0]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      # With no proxies, since urlopen would send even 127.0.0.1 through an HTTP_PROXY in .env.
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/ready', timeout=5)
      interval: 10s
      start_period: 60s

  worker:
    <<: *worker
    command: [worker]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ., args: {EXTRAS: "[cuda]"}}
    command: [worker, --queue, gpu]
    # Every replica is shown all GPUs, and takes the first that no other has locked in their common /tmp.
    volumes: ["secrets:/secrets:ro", "hub:/hub", /data, "gpu-tmp:/tmp"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

volumes:
  gpu-tmp:
  hub:
  postgres:
  secrets:
