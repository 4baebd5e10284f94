package io.fleetwatch.app.cluster;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.plumbing.InternalTopic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourcePattern;

/** An ACL that an installation's login needs, and why. */
public record Grant(ResourcePattern resource, AclOperation operation, String purpose) {
  public static List<Grant> neededBy(Topics installation) {
    String prefix = installation.prefix();
    ResourcePattern topics = new ResourcePattern(TOPIC, prefix, PREFIXED);
    List<Grant> grants = new ArrayList<>();
    grants.add(new Grant(topics, READ, "everything"));
    grants.add(new Grant(topics, WRITE, "everything"));
    grants.add(new Grant(topics, DESCRIBE_CONFIGS, "doctor"));
    grants.add(new Grant(topics, CREATE, "only while a topic is missing"));
    InternalTopic.ALL.stream()
        .filter(topic -> topic.kind() == InternalTopic.Kind.REPARTITION)
        .map(topic -> new ResourcePattern(TOPIC, topic.name(installation), LITERAL))
        .forEach(topic -> grants.add(new Grant(topic, DELETE, "purging consumed records")));
    grants.add(
        new Grant(new ResourcePattern(GROUP, prefix, PREFIXED), READ, "consuming, and progress"));
    grants.add(
        new Grant(new ResourcePattern(TRANSACTIONAL_ID, prefix, PREFIXED), WRITE, "exactly-once"));
    return grants;
  }
}
