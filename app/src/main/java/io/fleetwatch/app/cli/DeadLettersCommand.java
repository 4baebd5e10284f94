package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: oncall
@Command(name = "dead-letters")
final class DeadLettersCommand {}
