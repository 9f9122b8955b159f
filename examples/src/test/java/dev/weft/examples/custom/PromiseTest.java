package dev.weft.examples.custom;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class PromiseTest {
    @OnEveryBackend
    void everyWaiterThatStaysGetsTheFirstValue(Backend backend) {
        Runs.run(backend, () -> {
            var promise = new Promise<String>("answer");
            var seen = Chan.<String>unbounded();
            Task first = go(() -> seen.send(promise.await()));
            Task quitter = go(() -> seen.send(promise.await()));
            Task last = go(() -> seen.send(promise.await()));
            awaitParked(first, quitter, last);
            quitter.cancel();
            quitter.join();

            assertThat(promise.keep("yes")).isTrue();
            assertThat(promise.keep("no")).isFalse();

            first.join();
            last.join();
            seen.close();
            assertThat(seen).containsExactly("yes", "yes");
            assertThat(promise.await()).isEqualTo("yes");
        });
    }

    @OnEveryBackend
    void itIsASelectCase(Backend backend) {
        Runs.run(backend, () -> {
            var promise = new Promise<String>("answer");
            Case kept = Case.of(promise.kept());
            assertThat(selectNow(kept)).isEqualTo(Select.NONE);
            Task main = Task.current();
            go(() -> {
                awaitParked(main);
                promise.keep("yes");
            });

            assertThat(select(Chan.unbuffered().receiving(), kept)).isEqualTo(1);
            assertThat(selectNow(kept)).isZero();
        });
    }

    @Test
    void itWorksBetweenOrdinaryThreads() throws Exception {
        var promise = new Promise<String>("answer");
        var waiting = new FutureTask<>(promise::await);
        awaitParked(Thread.ofPlatform().start(waiting));

        promise.keep("yes");

        assertThat(waiting.get()).isEqualTo("yes");
    }
}
