# The test's containers can reach each other, and nothing else.
networks:
  default:
    internal: true
