# For an SDK whose host is fixed. Put that host in place of api.bob.example.
#
# docker compose -f compose.yaml -f compose.tls.yaml run --rm merchant
services:
  paysandbox:
    command: [--tls-listen, ":443", --tls-host, api.bob.example, --tls-ca-out, /data/ca.pem]
    networks:
      default:
        aliases: [api.bob.example]
    volumes: ["ca:/data"]

  merchant:
    environment:
      BOB_BASE_URL: https://api.bob.example
      SSL_CERT_FILE: /paysandbox/ca.pem
    volumes: ["ca:/paysandbox:ro"]

volumes:
  ca:
