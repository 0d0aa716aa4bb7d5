# Onceward with every extra. compose.yaml mounts the application at /app; to add its packages,
# see docs/operations.md.
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/onceward && /opt/onceward/bin/pip install --no-cache-dir ".[all]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home onceward && install -d -o onceward /data
COPY --from=build /opt/onceward /opt/onceward
ENV PATH=/opt/onceward/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /app
CMD ["onceward", "worker"]
