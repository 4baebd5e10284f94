package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import java.util.Map;
import java.util.Set;

/**
 * The fleets of some kinds that match a name and carry all of some tags.
 *
 * @param name a pattern in which {@code *} is any text and {@code ?} any character
 * @param tags values are patterns too
 */
public record AwsDiscovery(
    AwsAccess access,
    Set<AwsResource.Kind> kinds,
    String name,
    Map<String, String> tags,
    FleetOptions options) {}
