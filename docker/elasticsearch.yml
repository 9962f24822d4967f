# One Elasticsearch node with Kibana, for trying clsearch. There is no login, so the ports are on loopback only.
#   docker compose -f docker/elasticsearch.yml up -d
#   docker compose -f docker/elasticsearch.yml run --rm clsearch index /data/patents.jsonl
name: clsearch-elasticsearch

services:
  engine:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.2.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["indexes:/usr/share/elasticsearch/data"]
    healthcheck:
      test: [CMD, curl, -fs, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

  dashboards:
    image: docker.elastic.co/kibana/kibana:9.2.0
    environment:
      ELASTICSEARCH_HOSTS: http://engine:9200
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
