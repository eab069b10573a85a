#!/bin/sh
# Usage: run.sh PYTHON [COMMAND...]
# Starts LocalStack's SQS and S3 on loopback, without Docker, from the environment of PYTHON.
# It runs until COMMAND ends, which finds it in OTSING_TEST_LOCALSTACK_URL, or else until Ctrl-C.
set -eu
python=$1
shift
free_port='import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
address=127.0.0.1:${PORT:-$("$python" -c "$free_port")}
folder=$(mktemp -d)

# Left to its defaults it would take port 53, look for Docker, fetch a certificate and report usage.
env -u AWS_ENDPOINT_URL \
    GATEWAY_LISTEN="$address" LOCALSTACK_HOST="$address" SERVICES=s3,sqs \
    SQS_ENDPOINT_STRATEGY=path SQS_DISABLE_CLOUDWATCH_METRICS=1 FILESYSTEM_ROOT="$folder" \
    DNS_ADDRESS=0 OVERRIDE_IN_DOCKER=0 DOCKER_CMD=false SKIP_SSL_CERT_DOWNLOAD=1 DISABLE_EVENTS=1 \
    AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true \
    "$python" -m localstack.runtime.main >"$folder/log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null && wait $server || true; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM

waited=0
until grep -qs '^Ready' "$folder/log"; do
    if ! kill -0 $server 2>/dev/null || [ $((waited += 1)) -gt 300 ]; then
        cat "$folder/log" >&2
        echo "LocalStack did not start; its log is above." >&2
        exit 1
    fi
    sleep 1
done

export OTSING_TEST_LOCALSTACK_URL="http://$address"
echo "LocalStack has SQS and S3 at $OTSING_TEST_LOCALSTACK_URL"
if [ $# -gt 0 ]; then "$@"; else wait $server; fi
