package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.Runs;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JDK's thread dumps print the class and the identity of a parked thread's blocker. */
class ThreadDumpTest {
    private static String blockerOf(Body<RuntimeException> wait) {
        var started = Chan.<Thread>buffered(1);
        Task task = go(() -> {
            started.send(Thread.currentThread());
            wait.run();
        });
        Thread thread = started.receive();
        awaitParked(task);
        while (LockSupport.getBlocker(thread) == null) Weft.yieldNow();
        return Objects.toIdentityString(LockSupport.getBlocker(thread));
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void aParkedTaskShowsTheKindAndIdentityOfWhatItWaitsOn(Backend backend) {
        Runs.run(backend, () -> {
            var jobs = Chan.<String>unbuffered();

            assertThat(blockerOf(jobs::receive))
                    .startsWith(Chan.class.getName())
                    .isEqualTo(blockerOf(jobs::receive))
                    .isNotEqualTo(blockerOf(Chan.unbuffered()::receive));
            assertThat(blockerOf(new Signal()::await)).startsWith(Signal.class.getName());
            assertThat(blockerOf(() -> Weft.sleep(ofHours(1)))).contains("Sleep");
        });
    }
}
