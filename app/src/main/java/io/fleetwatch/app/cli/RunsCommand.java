package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: recordings
@Command(name = "runs")
final class RunsCommand {}
