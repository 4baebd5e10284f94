<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches the Apicurio registry and its serde, which tests run against. Neither is on our class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.fleetwatch</groupId>
  <artifactId>fleetwatch-test-peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <apicurio.version>2.3.1.Final</apicurio.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>apicurio-registry-serdes-avro-serde</artifactId>
      <version>${apicurio.version}</version>
    </dependency>
  </dependencies>

  <build>
    <directory>${tools}/peers-build</directory>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <id>registry</id>
            <phase>package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>io.apicurio</groupId>
                  <artifactId>apicurio-registry-app</artifactId>
                  <version>${apicurio.version}</version>
                  <type>tar.gz</type>
                  <classifier>all</classifier>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${tools}/apicurio</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>serde</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${tools}/apicurio-serde</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
