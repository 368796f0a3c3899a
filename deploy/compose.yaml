# A server with takes, NATS, and a gateway for an HTTPS proxy on this machine. First make a token:
#   docker compose run --rm stage token add desk --rights watch,review,operate --tokens tokens.toml
# Nothing is encrypted, since all traffic stays on this machine.
services:
  nats:
    image: nats:2
    restart: always

  stage:
    build: &build { context: .., dockerfile: deploy/Dockerfile }
    # Add an input, such as --natnet HOST or --rig FILE.
    command: >-
      serve --takes . --tokens tokens.toml --listen 0.0.0.0:7420 --no-tls
      --nats nats://nats:4222 --nats-no-tls
    # Frames go to /tmp if the state's volume is full, and must outlast the container.
    volumes: ["state:/var/lib/sinew", "rescued:/tmp"]
    ports: ["127.0.0.1:7421:7420"]
    # With no room for a take's frames, a stop waits for some.
    stop_grace_period: 24h
    restart: always

  gateway:
    build: *build
    command: gateway --nats nats://nats:4222 --nats-no-tls --listen 0.0.0.0:7420 --no-tls
    ports: ["127.0.0.1:7420:7420"]
    restart: always

volumes:
  state:
  rescued:
