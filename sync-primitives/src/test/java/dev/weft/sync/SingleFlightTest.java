package dev.weft.sync;

import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SingleFlightTest {
    private static Actor calling(SingleFlight<String, String> flights, Gate gate, String own, String expected) {
        // An equal key, and not the same object.
        String key = "KEY".toLowerCase(Locale.ROOT);
        return parked(() -> assertThat(flights.call(key, () -> {
                    gate.pass();
                    return own;
                }))
                .isEqualTo(expected));
    }

    @Everywhere
    void equalKeysShareOneCallWhileOtherKeysGoOn(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, String>();
            var gate = new Gate();
            var first = calling(flights, gate, "first", "first");
            var second = calling(flights, gate, "second", "first");
            assertThat(flights.call("other", () -> null)).isNull();
            gate.open();
            joinAll(first, second);
            assertThat(flights.call("key", () -> "afresh")).isEqualTo("afresh");
        });
    }

    @Everywhere
    void everyJoinedCallerGetsTheFailureAndTheNextRunsAfresh(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, String>();
            var gate = new Gate();
            var failure = new IOException("boom");
            var first = parked(() -> flights.call("key", () -> {
                gate.pass();
                throw failure;
            }));
            var second = calling(flights, gate, "second", "nothing");
            gate.open();
            assertThat(failure).isSameAs(first.thrown()).isSameAs(second.thrown());
            assertThat(flights.call("key", () -> "afresh")).isEqualTo("afresh");
        });
    }

    @Everywhere
    void aJoinedCallerTakesOverFromACancelledRunner(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, String>();
            var gate = new Gate();
            calling(flights, gate, "alone", "nothing").cancelAndJoin();
            var runner = calling(flights, gate, "runner", "nothing");
            var heir = calling(flights, gate, "heir", "heir");
            var third = calling(flights, gate, "third", "heir");
            runner.cancelAndJoin();
            var newcomer = calling(flights, gate, "newcomer", "heir");
            gate.open();
            joinAll(heir, third, newcomer);
        });
    }

    @Everywhere
    void aCancelledJoinerLeavesTheCallAlone(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, String>();
            var gate = new Gate();
            var runner = calling(flights, gate, "runner", "runner");
            calling(flights, gate, "quitter", "nothing").cancelAndJoin();
            var joiner = calling(flights, gate, "joiner", "runner");
            gate.open();
            joinAll(runner, joiner);
        });
    }

    @Everywhere
    void forgetStartsANewCallThatTheOldOnesEndDoesNotEvict(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, String>();
            var oldGate = new Gate();
            var newGate = new Gate();
            flights.forget("key");
            var oldRunner = calling(flights, oldGate, "old", "old");
            var oldJoiner = calling(flights, oldGate, "unused", "old");
            flights.forget("key");
            var newRunner = calling(flights, newGate, "new", "new");
            oldGate.open();
            joinAll(oldRunner, oldJoiner);
            var newJoiner = calling(flights, newGate, "unused", "new");
            newGate.open();
            joinAll(newRunner, newJoiner);
        });
    }

    @Everywhere
    void racingCallersNeverRunOneKeyTwiceAtOnce(Stage stage) {
        stage.run(() -> {
            var flights = new SingleFlight<String, Integer>();
            var running = new AtomicInteger();
            together(4, _ -> () -> {
                for (int i = 0; i < 300; i++) {
                    int overlap = flights.call("key", () -> {
                        running.incrementAndGet();
                        yieldNow();
                        return running.decrementAndGet();
                    });
                    assertThat(overlap).isZero();
                }
            });
        });
    }

    @Test
    void nullsAreRefused() {
        var flights = new SingleFlight<String, String>();
        assertThatThrownBy(() -> flights.call(null, () -> "x")).hasMessageContaining("key is null");
        assertThatThrownBy(() -> flights.forget(null)).hasMessageContaining("key is null");
        assertThatThrownBy(() -> flights.call("key", null)).hasMessageContaining("needs a body");
        assertThat(flights.call("key", () -> "x")).isEqualTo("x");
    }
}
