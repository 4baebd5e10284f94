# From the root of a checkout: docker build -f deploy/Dockerfile -t fleetwatch:0.2.0 .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn -B -q -Dquick package && chmod +x app/target/fleetwatch/bin/fleetwatch

# Not Alpine: the launcher needs bash, and RocksDB glibc.
FROM eclipse-temurin:17-jre-noble
RUN useradd --uid 10001 --no-create-home fleetwatch && install -d -o 10001 -g 10001 /var/lib/fleetwatch
COPY --from=build /src/app/target/fleetwatch /opt/fleetwatch
ENV PATH=/opt/fleetwatch/bin:$PATH \
    FLEETWATCH_DATA=/var/lib/fleetwatch \
    FLEETWATCH_JAVA_OPTS=-XX:MaxRAMPercentage=50
USER 10001:10001
VOLUME /var/lib/fleetwatch
EXPOSE 8080
ENTRYPOINT ["fleetwatch"]
CMD ["serve"]
