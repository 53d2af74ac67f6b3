# docker compose run --rm merchant
services:
  paysandbox:
    build:
      context: ../.. # a clone of paysandbox
      args: [BUILDER]
    # To open the inspector from the host:
    # ports: ["127.0.0.1:8402:8402"]

  merchant:
    build:
      context: merchant
      args: [BUILDER]
    environment:
      PAYSANDBOX_URL: http://paysandbox:8402
      BOB_BASE_URL: http://paysandbox:8402
      BOB_API_KEY: sk_test_sandbox
    depends_on:
      paysandbox:
        condition: service_healthy
