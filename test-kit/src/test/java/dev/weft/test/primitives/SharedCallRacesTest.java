package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Body;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.sync.Once;
import dev.weft.sync.SingleFlight;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Once and SingleFlight. Neither has a timed form, so a context supplies the timeout. */
class SharedCallRacesTest {
    private static Attempt withinATick(Body<RuntimeException> call) {
        return new Attempt(() -> {
            try {
                Context.background().withTimeout(TICK).run(call);
                return true;
            } catch (ContextException _) {
                return false;
            }
        });
    }

    @Test
    void aOnceCompletesOneBodyWhoeverGivesUp() {
        var endings = endingsOf(() -> {
            var once = new Once();
            var completed = new ArrayList<String>();
            Consumer<String> call = name -> {
                once.run(() -> {
                    yieldNow();
                    completed.add(name);
                });
                assertThat(completed.size()).isOne();
            };
            var other = withinATick(() -> call.accept("theirs"));
            call.accept("ours");
            return other.ending() + " " + completed;
        });

        assertThat(endings)
                .containsExactlyInAnyOrder(
                        "SUCCEEDED [theirs]", "SUCCEEDED [ours]", "TIMED_OUT [ours]", "CANCELLED [ours]");
    }

    @Test
    void aSingleFlightsCallerGetsAResultWhoeverElseGivesUp() {
        var endings = endingsOf(() -> {
            var flights = new SingleFlight<String, String>();
            var running = new AtomicBoolean();
            Function<String, String> call = name -> flights.call("key", () -> {
                assertThat(running.getAndSet(true))
                        .as("another body is running")
                        .isFalse();
                try {
                    yieldNow();
                    return name;
                } finally {
                    running.set(false);
                }
            });
            var other = withinATick(() -> assertThat(call.apply("theirs")).isIn("theirs", "ours"));
            String result = call.apply("ours");
            return other.ending() + " " + result;
        });

        assertThat(endings)
                .containsExactlyInAnyOrder("SUCCEEDED theirs", "SUCCEEDED ours", "TIMED_OUT ours", "CANCELLED ours");
    }

    @Test
    void aForgottenFlightStillAnswersThoseWhoJoinedIt() {
        var endings = endingsOf(() -> {
            var flights = new SingleFlight<String, String>();
            Function<String, String> call = name -> flights.call("key", () -> {
                yieldNow();
                return name;
            });
            var theirs = new AtomicReference<String>();
            var other = go(() -> theirs.set(call.apply("b")));
            go("forgetter", () -> flights.forget("key"));
            String ours = call.apply("a");
            other.join();
            return ours + theirs.get() + flights.call("key", () -> "c");
        });

        assertThat(endings).containsExactlyInAnyOrder("aac", "abc", "bbc");
    }
}
