package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: oncall
@Command(name = "alerts")
final class AlertsCommand {}
