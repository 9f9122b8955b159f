package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.choose;
import static dev.weft.chan.Select.joining;
import static dev.weft.chan.Select.onTimeout;
import static dev.weft.chan.Select.otherwise;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ChooseTest {
    @OnEveryBackend
    void onlyTheWinnersActionRunsWhereverItStands(Backend backend) {
        Runs.run(backend, () -> {
            var words = Chan.<String>buffered(1);
            var quit = new Signal();
            var word = words.receiving().then(String::length);
            var end = quit.awaiting().then(() -> -1);
            var idle = otherwise(() -> 0);
            assertThat(choose(idle, word, end)).isZero();
            assertThat(choose(end, words.sending("tea").then(() -> 7))).isEqualTo(7);
            assertThat(choose(idle, end, word)).isEqualTo(3);
            assertThat(choose(word, onTimeout(ofMillis(1), () -> 9), end)).isEqualTo(9);
            go(quit::fire);
            assertThat(choose(word, end)).isEqualTo(-1);
        });
    }

    @Test
    void aClosedChannelRunsItsOwnActionOrThrows() {
        var words = Chan.<String>unbuffered();
        words.close();
        assertThat(choose(words.receiving().then(word -> word, () -> "closed"))).isEqualTo("closed");
        assertThatThrownBy(() -> choose(words.receiving().then(word -> word)))
                .isInstanceOf(ChannelClosedException.class);
    }

    /** The catch compiles only if the checked exception is inferred. */
    @Test
    void anActionsCheckedExceptionReachesTheCaller() {
        String result;
        try {
            result = choose(new Signal().awaiting().then(() -> "fired"), otherwise(ChooseTest::read));
        } catch (IOException e) {
            result = e.getMessage();
        }
        assertThat(result).isEqualTo("unreadable");
    }

    private static String read() throws IOException {
        throw new IOException("unreadable");
    }

    @Test
    void twoFallbacksAreRefused() {
        assertThatThrownBy(() -> choose(otherwise(() -> 1), onTimeout(ofHours(1), () -> 2)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("one onTimeout or otherwise");
    }

    @OnEveryBackend
    void aTasksEndIsACaseAndStaysReady(Backend backend) {
        Runs.run(backend, () -> {
            var finish = new Signal();
            Task endless = go(() -> sleep(ofHours(1)));
            Task worker = go(finish::await);
            // Cases that share a task's guard, with another task's between them, must still lock it once.
            Case[] cases = {joining(endless), joining(worker), joining(endless)};
            assertThat(selectNow(cases)).isEqualTo(Select.NONE);
            Task main = Task.current();
            go(() -> {
                awaitParked(main);
                finish.fire();
            });
            assertThat(select(cases)).isEqualTo(1);
            assertThat(worker.isDone()).isTrue();
            assertThat(selectNow(joining(worker))).isZero();
        });
    }

    @OnCarrierBackends
    void aDeadlockReportNamesTheTaskThatASelectJoins(Backend backend) {
        String report = Runs.deadlockReport(backend, () -> {
            Task main = Task.current();
            select(joining(go("worker", main::join)), new Signal().named("quit").awaiting());
        });
        assertThat(report).contains("to join \"worker\"", "Signal \"quit\"");
    }
}
