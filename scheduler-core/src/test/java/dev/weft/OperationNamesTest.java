package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.testing.Runs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A report reads no meaning from a part of the name that a user's primitive gives an operation. */
class OperationNamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"block", "restock the air lock"})
    void anOperationWhoseNameEndsInLockIsNoLock(String name) {
        String report = catchThrowableOfType(
                        DeadlockException.class,
                        () -> Runs.run(Backend.VIRTUAL, () -> {
                            var caller = SchedulerWaiter.current();
                            var guard = Guard.of("Gate", wait -> wait.heldBy(caller, "kept"));
                            caller.arm(Operation.cancellable(name));
                            caller.park(guard, SchedulerClock.NEVER);
                        }))
                .getMessage();

        assertThat(report).contains("\"main\" waits for itself", "in " + name + " on Gate#1");
    }
}
