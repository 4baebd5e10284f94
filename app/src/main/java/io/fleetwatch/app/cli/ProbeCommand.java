package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: tap
@Command(name = "probe")
final class ProbeCommand {}
