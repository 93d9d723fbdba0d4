# A server on PostgreSQL, at http://127.0.0.1:7420. It has no secrets of its own, so in this folder:
#   (umask 077; printf '%s=%s\n' POSTGRES_PASSWORD $(openssl rand -hex 16) FANFOLD_ADMIN_PASSWORD $(openssl rand -hex 16) >.env)
#   docker compose up --detach
name: fanfold

services:
  fanfold:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    hostname: fanfold
    restart: unless-stopped
    environment:
      # The database is reached only through this project's own network, and has no certificate.
      FANFOLD_DATABASE_URL: postgres://fanfold:${POSTGRES_PASSWORD:?set it in .env, to letters and digits}@postgres/fanfold?sslmode=disable
      FANFOLD_ADMIN_PASSWORD: ${FANFOLD_ADMIN_PASSWORD:?set it in .env}
      # Passed on only if they are set.
      FANFOLD_ADMIN_TOKEN:
      FANFOLD_METRICS_TOKEN:
      FANFOLD_PUBLIC_URL:
      FANFOLD_TRUSTED_PROXY:
    ports:
      - 127.0.0.1:7420:7420
    volumes:
      - index:/var/lib/fanfold
    read_only: true
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7420/healthz"]
      interval: 10s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: fanfold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since during its first start the image listens on a socket file alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fanfold]
      interval: 2s
      retries: 30

volumes:
  index:
  database:
