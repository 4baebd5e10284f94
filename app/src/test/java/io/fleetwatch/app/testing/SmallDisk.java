package io.fleetwatch.app.testing;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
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
public final class SmallDisk implements AutoCloseable {
  private final int megabytes;
  private final Path root = Scratch.folder();

  public SmallDisk(int megabytes) {
    this.megabytes = megabytes;
    try (Child mount =
        Child.of("mount", "-t", "tmpfs", "-o", "size=" + megabytes + "m", "tmpfs", root)) {
      boolean mounted = mount.awaitExit() == 0;
      assumeTrue(mounted || "true".equals(System.getenv("CI")), mount::log);
      assertThat(mounted).as(mount.log()).isTrue();
    }
  }

  public Path resolve(String name) {
    return root.resolve(name);
  }

  /** Called again, it takes whatever has been freed since. */
  public void fill() {
    assertThatIOException()
        .isThrownBy(
            () -> {
              try (OutputStream filler = Files.newOutputStream(resolve("filler"), CREATE, APPEND)) {
                byte[] megabyte = new byte[1 << 20];
                for (int i = 0; i <= megabytes; i++) {
                  filler.write(megabyte);
                }
              }
            })
        .withMessageContaining("No space left");
  }

  public void makeRoom() throws IOException {
    Files.delete(resolve("filler"));
  }

  @Override
  public void close() {
    try (Child umount = Child.of("umount", "--lazy", root)) {
      assertThat(umount.awaitExit()).as(umount.log()).isZero();
    }
  }
}
