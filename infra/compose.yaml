# A Prefect server on PostgreSQL, a worker, and an S3 store with the buckets `notices` and `lake`.
#   export POSTGRES_PASSWORD=... S3_SECRET=...      (letters and digits)
#   docker compose -f infra/compose.yaml up --build
name: formnlu

x-formnlu: &formnlu
  build:
    context: ..
    dockerfile: infra/Dockerfile
    target: cpu
  init: true

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: formnlu
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?choose a secret for the S3 store}

x-flows: &flows
  <<: *s3-credentials
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_DEFAULT_REGION: us-east-1
  PREFECT_API_URL: http://prefect:4200/api
  FORMNLU_SOURCE: s3://notices
  FORMNLU_LAKE: s3://lake

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, prefect]
      interval: 5s

  prefect:
    <<: *formnlu
    restart: unless-stopped
    command: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/formnlu/ui
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      PREFECT_SERVER_CSRF_PROTECTION_ENABLED: "true"
    ports: ["127.0.0.1:4200:4200"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 5s
      start_period: 120s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: server -s3 -dir=/data -ip.bind=0.0.0.0 -volume.max=0 -master.volumeSizeLimitMB=1024 -master.telemetry=false
    environment: *s3-credentials
    volumes: [s3:/data]
    ports: ["127.0.0.1:8333:8333"]

  setup:
    <<: *formnlu
    restart: on-failure
    environment: *flows
    command:
      - sh
      - -ec
      - |
        python -c "
        import boto3
        s3 = boto3.client('s3')
        for name in {'notices', 'lake'} - {bucket['Name'] for bucket in s3.list_buckets()['Buckets']}:
            s3.create_bucket(Bucket=name)"
        prefect work-pool create formnlu --type process --overwrite
        prefect deploy --all --no-prompt
    depends_on:
      prefect: { condition: service_healthy }
      s3: { condition: service_started }

  worker:
    <<: *formnlu
    restart: unless-stopped
    command: [prefect, worker, start, --pool, formnlu]
    environment: *flows
    depends_on:
      setup: { condition: service_completed_successfully }

volumes:
  postgres:
  s3:
