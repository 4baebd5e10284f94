package io.fleetwatch.producers.memory;

/** Some input needs more memory than its budget has left. */
public final class OverBudgetException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean fitsAlone;

  OverBudgetException(long limit, boolean fitsAlone) {
    super(
        fitsAlone
            ? "the %d MiB of memory for reading input are in use; try again".formatted(limit >> 20)
            : "reading it takes more than the %d MiB of memory for input; raise the heap (-Xmx)"
                .formatted(limit >> 20),
        null,
        false,
        false);
    this.fitsAlone = fitsAlone;
  }

  /** Whether other work took the room, so that trying again may help. */
  public boolean fitsAlone() {
    return fitsAlone;
  }
}
