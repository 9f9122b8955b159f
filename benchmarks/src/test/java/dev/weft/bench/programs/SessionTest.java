package dev.weft.bench.programs;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SessionTest {
    @Test
    void aBatchThatMissesOperationsFailsItsCell() {
        // Three tasks cannot share ten operations evenly, so one is never run.
        var session = Session.start(new Cell(Workload.SPAWN, Contender.JDK_VIRTUAL, 3, 10));

        assertThatIllegalStateException().isThrownBy(session::runBatch).withMessageContaining("verified 9 of 10");
        session.finish();
    }

    @Test
    void aProgramThatThrowsFailsItsCellInsteadOfHanging() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Session.start(Workload.ECHO1.on(Contender.KOTLIN)))
                .withStackTraceContaining("There is no Kotlin program for echo");
    }
}
