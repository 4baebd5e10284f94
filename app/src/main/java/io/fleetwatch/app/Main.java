package io.fleetwatch.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.cli.Commands;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;

/** Runs one command. Output is UTF-8 whatever the locale, since it carries models' text. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    PrintWriter err = new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    System.exit(Commands.run(out, err, args));
  }
}
