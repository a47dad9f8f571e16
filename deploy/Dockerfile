# From the repository's root: docker build -f deploy/Dockerfile -t auth-platform .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin auth-platform \
    && install -D target/release/auth-platform /image/bin/auth-platform \
    && install -d -m 700 /image/state/auth-platform

# The C library and CA certificates, without a shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /image/bin/ /usr/local/bin/
COPY --from=build --chown=65532:65532 /image/state/ /var/lib/
ENV AUTH_LISTEN=0.0.0.0:8080 AUTH_DATA_DIR=/var/lib/auth-platform
USER 65532:65532
VOLUME /var/lib/auth-platform
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/auth-platform"]
CMD ["serve"]
