<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>

  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- A message may quote outside text, which must not forge a line or drive a terminal. -->
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", UTC} %-5level %logger{0} %replace(%msg){'\p{Cc}', ' '}%n</pattern>
    </encoder>
  </appender>

  <logger name="io.fleetwatch" level="${FLEETWATCH_LOG:-INFO}"/>
  <!-- On a busy machine it reports each slow heartbeat of the embedded broker, which then recovers. -->
  <logger name="org.apache.kafka.controller.ReplicationControlManager" level="OFF"/>

  <!-- It reports a topic that was created a moment ago as unknown, and then retries. -->
  <logger name="org.apache.kafka.clients.admin.internals.PartitionLeaderStrategy" level="OFF"/>

  <!-- Kafka warns of every reconnect and rebalance. Fleetwatch reports what comes of them. -->
  <root level="${FLEETWATCH_KAFKA_LOG:-ERROR}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
