# From the project's top folder: docker build -f docker/Dockerfile -t clsearch .
FROM python:3.12-slim

COPY pyproject.toml README.md /source/
COPY clsearch /source/clsearch
COPY mappings /source/mappings
COPY ingest /source/ingest
RUN pip install --no-cache-dir "/source[all]" && useradd --create-home clsearch

USER clsearch
# Models are downloaded here on first use. Made now, so that a volume mounted on it belongs to the user.
RUN mkdir /home/clsearch/.cache
WORKDIR /data
ENTRYPOINT ["clsearch"]
CMD ["--help"]
