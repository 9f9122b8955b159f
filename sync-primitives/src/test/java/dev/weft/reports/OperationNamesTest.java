package dev.weft.reports;

import static dev.weft.reports.Programs.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A report reads no meaning from a part of the name that a user's primitive gives an operation. */
class OperationNamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"block", "restock the air lock"})
    void anOperationWhoseNameEndsInLockIsNoLock(String name) {
        String report = verdict(Backend.VIRTUAL, () -> {
                    var caller = SchedulerWaiter.current();
                    var guard = Guard.of("Gate", wait -> wait.heldBy(caller, "kept"));
                    caller.arm(Operation.cancellable(name));
                    caller.park(guard, SchedulerClock.NEVER);
                })
                .getMessage();

        assertThat(report).contains("\"main\" waits for itself", "in " + name + " on Gate#1");
    }
}
