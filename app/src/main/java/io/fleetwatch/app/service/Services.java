package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.producers.EventSink;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What the parts of one instance share.
 *
 * @param data the instance's data folder
 * @param brokerIsDown whether the embedded broker has failed, so that waiting for it is useless
 */
public record Services(
    Config config,
    Set<Role> roles,
    Path data,
    Cluster cluster,
    EventSink sink,
    Api api,
    Vertx vertx,
    PrometheusMeterRegistry meters,
    Clock clock,
    BooleanSupplier brokerIsDown) {}
