package dev.weft.cleanup;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.sync.Once;
import dev.weft.sync.SingleFlight;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The end of one caller's context never becomes the result of a Once or a SingleFlight. */
class CallersTimeoutTest {
    private static final List<Consumer<Context>> WAYS_TO_NOTICE = List.of(
            Context::check,
            context -> context.run(Weft::yieldNow),
            context -> context.withCancel().check(),
            context -> {
                throw new IllegalStateException("could not load", context.error());
            });

    @ParameterizedTest
    @EnumSource
    void checkInsideTheContextsOwnRunThrowsTheCancellation(Place place) throws Exception {
        place.run(() -> {
            var context = Context.background().withCancel();
            context.run(() -> {
                context.cancel();
                assertThatThrownBy(context::check).isInstanceOf(CancellationException.class);
            });
            assertThatThrownBy(context::check).isInstanceOf(ContextException.class);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aOnceIsLeftForTheNextCallerHoweverItsBodyNotices(Place place) throws Exception {
        place.run(() -> {
            for (Consumer<Context> notice : WAYS_TO_NOTICE) {
                for (boolean underRun : new boolean[] {true, false}) {
                    var hasty = Context.background().withCancel();
                    var attempts = new AtomicInteger();
                    Supplier<String> table = Once.value(() -> {
                        if (attempts.incrementAndGet() == 1) {
                            hasty.cancel();
                            notice.accept(hasty);
                        }
                        return "loaded";
                    });
                    assertThatThrownBy(() -> (underRun ? hasty : Context.background()).call(table::get));
                    assertThat(table.get()).isEqualTo("loaded");
                }
            }
        });
    }

    @OnEveryBackend
    void aSingleFlightsWaiterRunsItsOwnBodyInstead(Backend backend) {
        Runs.run(backend, () -> {
            for (Consumer<Context> notice : WAYS_TO_NOTICE) {
                Context hasty = Context.background().withTimeout(ZERO);
                assertThat(waitersOutcome(() -> notice.accept(hasty))).isEqualTo("its own result");
            }
        });
    }

    @OnEveryBackend
    void aTimeoutThatTheBodySetItselfIsShared(Backend backend) {
        Runs.run(
                backend,
                () -> assertThat(waitersOutcome(
                                () -> Context.background().withTimeout(ZERO).check()))
                        .isInstanceOf(ContextException.class));
    }

    private static Object waitersOutcome(Runnable failingBody) {
        var flights = new SingleFlight<String, String>();
        var joined = new Signal();
        Task first = go(() -> assertThatThrownBy(() -> flights.call("key", () -> {
            joined.await();
            failingBody.run();
            return "not reached";
        })));
        awaitParked(first);
        var outcome = new AtomicReference<Object>();
        Task second = go(() -> {
            Throwable thrown = catchThrowable(() -> outcome.set(flights.call("key", () -> "its own result")));
            if (thrown != null) outcome.set(thrown);
        });
        awaitParked(second);
        joined.fire();
        second.join();
        return outcome.get();
    }
}
