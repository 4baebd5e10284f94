package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: readers
@Command(name = "check")
final class CheckCommand {}
