FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/tagsite
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/tagsite/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/tagsite /opt/tagsite
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home tagsite && install -d -o tagsite -m 700 /data /cache
ENV PATH=/opt/tagsite/bin:$PATH TAGSITE_HOME=/data TAGSITE_CACHE=/cache HF_HOME=/cache/hub
USER 10001
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["tagsite"]
CMD ["serve", "--host", "0.0.0.0"]
