# The servers at the versions that requirements.lock gives their clients.
FROM python:3.11-slim
RUN pip install --no-cache-dir mlflow==3.19.0 prefect==3.10.0 boto3 psycopg2-binary
