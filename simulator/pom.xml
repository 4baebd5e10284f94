<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.fleetwatch</groupId>
    <artifactId>fleetwatch-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>fleetwatch-simulator</artifactId>
  <description>Simulated AWS, fleets and LLM servers, for the demo, tests and scorecards.</description>

  <dependencies>
    <dependency>
      <groupId>io.fleetwatch</groupId>
      <artifactId>fleetwatch-schemas</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The other modules' tests share io.fleetwatch.testing through this jar. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>io/fleetwatch/testing/**</include>
              </includes>
              <!-- Maven resolves the jar even when -Dquick compiles no test, so an empty one is made. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
