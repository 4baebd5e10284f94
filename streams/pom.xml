<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.fleetwatch</groupId>
    <artifactId>fleetwatch-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>fleetwatch-streams</artifactId>
  <description>Turns events into findings: the rules for lag, studies, tokens and alerts, and their topologies.</description>

  <dependencies>
    <dependency>
      <groupId>io.fleetwatch</groupId>
      <artifactId>fleetwatch-schemas</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams-test-utils</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fleetwatch</groupId>
      <artifactId>fleetwatch-simulator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fleetwatch</groupId>
      <artifactId>fleetwatch-simulator</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
