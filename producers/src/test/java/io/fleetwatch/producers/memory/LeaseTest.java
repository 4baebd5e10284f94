package io.fleetwatch.producers.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Test;

class LeaseTest {
  private final MemoryBudget budget = new MemoryBudget(100);

  @Test
  void aRefusalSaysWhetherWaitingCouldHelp() {
    Lease mine = budget.lease();
    mine.part().take(30);
    budget.lease().take(60);

    assertThatExceptionOfType(OverBudgetException.class)
        .isThrownBy(() -> mine.part().take(70))
        .matches(OverBudgetException::fitsAlone);
    assertThatExceptionOfType(OverBudgetException.class)
        .isThrownBy(() -> mine.part().take(71))
        .matches(refusal -> !refusal.fitsAlone());
    assertThat(budget.used()).isEqualTo(90);
  }

  @Test
  void partsEndWithTheirLeaseAndGiveBackOnce() {
    Lease whole = budget.lease();
    Lease part = whole.part();
    part.take(40);

    whole.close();
    part.close();

    assertThat(whole.part().tryTake(1)).isFalse();
    assertThat(budget.used()).isZero();
  }

  @Test
  void partsOfABudgetShareItsLimit() {
    MemoryBudget one = budget.part();
    MemoryBudget other = budget.part();

    assertThat(one.tryTake(60)).isTrue();
    assertThat(other.tryTake(60)).isFalse();
    assertThat(one.used() - other.used()).isEqualTo(60);
  }
}
