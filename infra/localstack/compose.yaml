# LocalStack with Docker, which adds DynamoDB, Lambda and CloudFormation to what run.sh starts:
#   LOCALSTACK_AUTH_TOKEN=... docker compose --file infra/localstack/compose.yaml up
# Then point sam, otsing --stack and the tests at it with AWS_ENDPOINT_URL=http://127.0.0.1:4566.
# Otsing's own tests have never run this file.
services:
  localstack:
    image: localstack/localstack:2026.03.0
    ports:
      - 127.0.0.1:4566:4566
    environment:
      LOCALSTACK_AUTH_TOKEN: ${LOCALSTACK_AUTH_TOKEN:?the image needs a token}
      SQS_ENDPOINT_STRATEGY: path
      DISABLE_EVENTS: "1"
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock # it runs each function in a container

  # The stack's OpenSearchEndpoint parameter is http://opensearch:9200.
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    ports:
      - 127.0.0.1:9200:9200
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
