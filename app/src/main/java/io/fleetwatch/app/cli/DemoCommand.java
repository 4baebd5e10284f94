package io.fleetwatch.app.cli;

import picocli.CommandLine.Command;

// OWNER: core
@Command(name = "demo")
final class DemoCommand {}
