package dev.weft.chan;

import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

class SignalTest {
    @Everywhere
    void firingReleasesAllWaitersPresentAndFuture(Stage stage) {
        stage.run(() -> {
            var signal = new Signal();
            var plain = Actor.parked(signal::await);
            var timed = parkAsking(() -> signal.awaitWithin(ofHours(1)));
            var selector = parkAsking(() -> select(SelectTest.idle(), signal.awaiting()));
            assertThat(signal.isFired()).isFalse();
            assertThat(signal.fire()).isTrue();
            assertThat(signal.fire()).isFalse();
            plain.join();
            assertThat(timed.value()).isTrue();
            assertThat(selector.value()).isOne();
            signal.await();
            assertThat(signal.isFired()).isTrue();
            assertThat(signal.awaitWithin(Duration.ZERO)).isTrue();
            assertThat(selectNow(signal.awaiting())).isZero();
        });
    }

    @Everywhere
    void aWaiterThatGivesUpLeavesTheSignalAndTheOthersAlone(Stage stage) {
        stage.run(() -> {
            var signal = new Signal();
            var quitter = Actor.parked(signal::await);
            var patient = Actor.parked(signal::await);
            quitter.cancelAndJoin();
            assertThat(signal.awaitWithin(Duration.ZERO)).isFalse();
            assertThat(signal.awaitWithin(ofMillis(1))).isFalse();
            assertThat(selectNow(signal.awaiting())).isEqualTo(NONE);
            assertThat(signal.fire()).isTrue();
            patient.join();
        });
    }

    @Everywhere
    void aSignalOfAStageFiresOnAnyCompletion(Stage stage) {
        stage.run(() -> {
            List<Consumer<CompletableFuture<String>>> completions = List.of(
                    future -> future.complete("x"),
                    future -> future.completeExceptionally(new IOException()),
                    future -> future.cancel(false));
            for (var completion : completions) {
                var future = new CompletableFuture<String>();
                var waiter = Actor.parked(Signal.of(future)::await);
                completion.accept(future);
                waiter.join();
                assertThat(Signal.of(future).isFired()).isTrue();
            }
        });
    }
}
