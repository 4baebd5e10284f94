# A vLLM image with fleetwatch-vllm in it. From the root of a checkout:
#   docker build -f deploy/vllm/Dockerfile -t vllm-fleetwatch:0.35.0 .
ARG VLLM_IMAGE=vllm/vllm-openai:v0.35.0

FROM python:3.13-slim AS build
COPY producers/vllm /src
RUN pip wheel --no-deps --wheel-dir /wheels /src

FROM ${VLLM_IMAGE}
RUN --mount=from=build,source=/wheels,target=/wheels python3 -m pip install --no-cache-dir /wheels/*.whl
