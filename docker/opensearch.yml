# One OpenSearch node with Dashboards, for trying clsearch. There is no login, so the ports are on loopback only.
#   docker compose -f docker/opensearch.yml up -d
#   docker compose -f docker/opensearch.yml run --rm clsearch index /data/patents.jsonl
name: clsearch-opensearch

services:
  engine:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["indexes:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, -fs, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

  dashboards:
    image: opensearchproject/opensearch-dashboards:3.5.0
    environment:
      OPENSEARCH_HOSTS: '["http://engine:9200"]'
      DISABLE_SECURITY_DASHBOARDS_PLUGIN: "true"
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      engine: {condition: service_healthy}

  clsearch:
    profiles: [tools]  # started by `run`, not by `up`
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      CLSEARCH_STORE: http://engine:9200
    volumes: ["${DATA:-..}:/data:ro", "models:/home/clsearch/.cache"]
    depends_on:
      engine: {condition: service_healthy}

volumes:
  indexes:
  models:
