services:
  racebook:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    # For a proxy on this host, which adds TLS.
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - data:/data
    init: true
    stop_grace_period: 1m
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
