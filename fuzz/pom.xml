<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.fleetwatch</groupId>
  <artifactId>fleetwatch-fuzz-build</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>Builds the fuzz targets with the modules that they test, outside the default build.</description>

  <modules>
    <module>../schemas</module>
    <module>../simulator</module>
    <module>../producers</module>
    <module>../streams</module>
    <module>../app</module>
    <module>targets</module>
  </modules>
</project>
