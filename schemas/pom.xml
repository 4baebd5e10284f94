<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.fleetwatch</groupId>
    <artifactId>fleetwatch-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>fleetwatch-schemas</artifactId>
  <description>The contract: Avro records, the topic catalogue, and the registry client and serde.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>${avro.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Early, because the record template reads the released schemas from the class path. -->
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>default-resources</id>
            <phase>initialize</phase>
          </execution>
        </executions>
      </plugin>
      <!-- Avro regenerates only a file that changed, though others embed its records. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>initialize</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <dependset>
                  <srcfileset dir="src/main" includes="avro/**,velocity/**"/>
                  <targetfileset dir="target/generated-sources/avro" erroronmissingdir="false"/>
                </dependset>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.apache.avro</groupId>
        <artifactId>avro-maven-plugin</artifactId>
        <version>${avro.version}</version>
        <configuration>
          <stringType>String</stringType>
          <recordSpecificClass>io.fleetwatch.schemas.TrustedRecord</recordSpecificClass>
          <createNullSafeAnnotations>true</createNullSafeAnnotations>
          <templateDirectory>${project.basedir}/src/main/velocity/</templateDirectory>
          <velocityToolsClassesNames>
            <name>org.apache.avro.JsonSchemaParser</name>
          </velocityToolsClassesNames>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>idl</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
