# From the repository's root: docker build -f deploy/Dockerfile -t stega-bot .
FROM python:3.11-bookworm AS build
ARG EXTRAS=postgres,voice
ARG PIP_EXTRA_INDEX_URL
# PyTorch's CPU build spares the image gigabytes of CUDA libraries.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
WORKDIR /src
COPY . .
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir -c constraints.txt --no-deps --index-url "${TORCH_INDEX}" torch \
    && /opt/venv/bin/pip install --no-cache-dir -c constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/venv /opt/venv
COPY deploy/entrypoint.sh /opt/
RUN useradd --uid 10001 --home-dir /data --create-home stega && chmod 700 /data
ENV PATH=/opt/venv/bin:$PATH
USER 10001
WORKDIR /data
VOLUME /data
# The first start downloads the model.
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["sh", "/opt/entrypoint.sh"]
CMD ["bot"]
