# A team's shared servers: MLflow on PostgreSQL, S3 for its artifacts and for DVC, and Prefect.
# Put POSTGRES_PASSWORD, S3_SECRET and PREFECT_AUTH (user:password) in a .env file beside this one.
# MLflow has no login: the ports open on LISTEN alone, which is this machine unless you set a
# private network's address. See docs/teams.md.
name: quietmark-team

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: quietmark
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it in .env}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mlflow]
      interval: 3s
      retries: 20

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # By its own defaults the first bucket takes every volume, and the second cannot be written to.
    command: >-
      server -dir=/data -s3 -master.telemetry=false -volume.max=0 -master.volumeSizeLimitMB=256
    environment: *s3-keys
    ports: ["${LISTEN:-127.0.0.1}:8333:8333"]
    volumes: [s3:/data]

  buckets:
    build: .
    restart: on-failure
    depends_on: [s3]
    environment: *s3-keys
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3", endpoint_url="http://s3:8333")
        for name in {"mlflow", "dvc"} - {each["Name"] for each in s3.list_buckets()["Buckets"]}:
            s3.create_bucket(Bucket=name)

  mlflow:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
      s3: {condition: service_started}
    environment:
      <<: *s3-keys
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      MLFLOW_S3_ENDPOINT_URL: http://s3:8333
      MLFLOW_DISABLE_TELEMETRY: "true"
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    command: >-
      mlflow server --host=0.0.0.0 --port=5000
      --backend-store-uri=postgresql+psycopg2://mlflow@postgres/mlflow
      --artifacts-destination=s3://mlflow
      --allowed-hosts=localhost:5000,${LISTEN:-127.0.0.1}:5000
      --cors-allowed-origins=http://${LISTEN:-127.0.0.1}:5000
    ports: ["${LISTEN:-127.0.0.1}:5000:5000"]

  prefect:
    build: .
    restart: unless-stopped
    environment:
      PREFECT_HOME: /data
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_AUTH:?set it in .env}
      PREFECT_SERVER_UI_API_URL: http://${LISTEN:-127.0.0.1}:4200/api
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      DO_NOT_TRACK: "1"
    command: prefect server start --host=0.0.0.0
    ports: ["${LISTEN:-127.0.0.1}:4200:4200"]
    volumes: [prefect:/data]

volumes: {postgres: {}, s3: {}, prefect: {}}
