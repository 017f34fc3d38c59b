# Three images, built from the repository's root:
#   docker build --file docker/Dockerfile --target web|worker|gpu .
FROM python:3.14-slim-trixie AS base
ENV PIP_NO_CACHE_DIR=1 \
    PIP_ROOT_USER_ACTION=ignore \
    LEMMABOT_DATA_DIR=/data/state \
    LEMMABOT_CACHE_DIR=/data/lean \
    LEMMABOT_HOST=0.0.0.0
# Debian keeps only the newest version of a package, so a pinned one would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home lemmabot \
    && install --directory --owner lemmabot /data /adapters
COPY . /src
RUN pip install --constraint /src/constraints.txt /src
WORKDIR /data
ENTRYPOINT ["lemmabot"]

FROM base AS web
USER 1000
EXPOSE 8000
CMD ["web"]

FROM base AS worker
ENV ELAN_HOME=/data/elan
# elan installs the Lean version that a project pins, and Mathlib's cache tool downloads with curl.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap curl elan gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
USER 1000
CMD ["worker"]

# torch and vLLM bring their own CUDA libraries, and the container runtime brings the driver.
FROM worker AS gpu
USER 0
RUN pip install --constraint /src/constraints.txt "/src[gpu]"
ENV HF_HOME=/data/huggingface
USER 1000
CMD ["worker", "--queue", "training"]
