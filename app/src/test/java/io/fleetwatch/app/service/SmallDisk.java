package io.fleetwatch.app.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file system of its own that a test may fill. Mounting it takes root, which CI has. */
final class SmallDisk implements AutoCloseable {
  private static final int MEGABYTES = 512;

  private final Path root = Scratch.folder();

  SmallDisk() {
    try (Child mount =
        Child.of("mount", "-t", "tmpfs", "-o", "size=" + MEGABYTES + "m", "tmpfs", root)) {
      boolean mounted = mount.awaitExit() == 0;
      assumeTrue(mounted || "true".equals(System.getenv("CI")), mount::log);
      assertThat(mounted).as(mount.log()).isTrue();
    }
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  void fill() {
    assertThatIOException()
        .isThrownBy(
            () -> {
              try (OutputStream filler = Files.newOutputStream(resolve("filler"))) {
                byte[] megabyte = new byte[1 << 20];
                for (int i = 0; i <= MEGABYTES; i++) {
                  filler.write(megabyte);
                }
              }
            })
        .withMessageContaining("No space left");
  }

  void makeRoom() throws IOException {
    Files.delete(resolve("filler"));
  }

  @Override
  public void close() {
    try (Child umount = Child.of("umount", "--lazy", root)) {
      assertThat(umount.awaitExit()).as(umount.log()).isZero();
    }
  }
}
