# From the repository's root:
#   docker build -f infra/Dockerfile --target cpu -t formnlu .
#   docker build -f infra/Dockerfile --target cuda -t formnlu:cuda .     (run with --gpus all)
FROM python:3.11-slim AS wheel
WORKDIR /source
COPY pyproject.toml README.md formnlu.py ./
COPY flows flows
COPY tasks tasks
COPY formnlu_core formnlu_core
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

FROM python:3.11-slim AS base
ENV DO_NOT_TRACK=1 ORT_DISABLE_TELEMETRY=1 PREFECT_SERVER_ANALYTICS_ENABLED=false RAY_USAGE_STATS_ENABLED=0 \
    PYTHONUNBUFFERED=1
# Ray's launcher copies its files into the container with rsync, and the head starts the other nodes over ssh.
RUN apt-get update && apt-get install --yes --no-install-recommends openssh-client rsync && rm -r /var/lib/apt/lists/*
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir "$(echo /wheel/*.whl)[ray]" && useradd --create-home formnlu
WORKDIR /home/formnlu
COPY infra/prefect.yaml ./
CMD ["formnlu", "--help"]

# torch's wheels bring their own CUDA libraries, so the host needs only NVIDIA's driver and container toolkit.
FROM base AS cuda
# Ray starts the container with --runtime=nvidia and no --gpus, which shows it only the GPUs that the image asks for.
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-cache-dir "$(echo /wheel/*.whl)[gpu]"
USER formnlu

FROM base AS cpu
USER formnlu
