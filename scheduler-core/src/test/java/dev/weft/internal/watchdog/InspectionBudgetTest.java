package dev.weft.internal.watchdog;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.time.CoarseClock;
import org.junit.jupiter.api.Test;

class InspectionBudgetTest {
    private final InspectionBudget budget = new InspectionBudget();
    private final int usualRest = budget.restTicks();

    private void inspect(int times, long millis) {
        for (int i = 0; i < times; i++) budget.spend(MILLISECONDS.toNanos(millis), budget.restTicks());
    }

    @Test
    void oneSlowInspectionDoesNotPutOffTheNext() {
        inspect(1, 3_000);

        assertThat(budget.restTicks()).isEqualTo(usualRest);
    }

    @Test
    void inspectionsThatStaySlowRestFiftyTimesAsLongAsTheyTake() {
        inspect(10, 100);

        assertThat(budget.restTicks() * CoarseClock.TICK_NANOS).isEqualTo(MILLISECONDS.toNanos(5_000));
    }

    @Test
    void noRestIsLongerThanHalfAMinuteAndNoDebtOutlastsIt() {
        inspect(10, 5_000);
        assertThat(budget.restTicks() * CoarseClock.TICK_NANOS).isEqualTo(MILLISECONDS.toNanos(30_000));

        inspect(1, 0);
        assertThat(budget.restTicks()).isEqualTo(usualRest);
    }
}
