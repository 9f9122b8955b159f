package dev.weft.chan;

import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.selectWithin;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;

class ChanBalanceTest {
    private static final int COUNT = 10_000;

    @Everywhere
    void noValueIsLostOrRepeatedWhileReceiversTimeOutAndAreCancelled(Stage stage) {
        stage.run(() -> {
            var numbers = Chan.<Integer>buffered(2);
            var timesReceived = new AtomicIntegerArray(COUNT);
            Case.Receive<Integer> viaSelect = numbers.receiving();
            List<Supplier<Integer>> forms = List.of(
                    numbers::receive,
                    () -> numbers.receiveWithin(ofNanos(20_000)),
                    () -> selectWithin(ofNanos(20_000), viaSelect) == NONE ? null : viaSelect.value());
            for (int sent = 0; sent < COUNT; ) {
                var receivers = forms.stream()
                        .map(form -> Actor.start(() -> {
                            while (true) {
                                Integer number = form.get();
                                if (number != null) timesReceived.incrementAndGet(number);
                            }
                        }))
                        .toList();
                for (int i = 0; i < 200; i++) numbers.send(sent++);
                receivers.forEach(Actor::cancelAndJoin);
            }
            numbers.close();
            numbers.forEach(timesReceived::incrementAndGet);
            assertThat(IntStream.range(0, COUNT).filter(i -> timesReceived.get(i) != 1))
                    .isEmpty();
        });
    }

    @Everywhere
    void aSendIsDeliveredExactlyIfItReportsSo(Stage stage) {
        stage.run(() -> {
            var numbers = Chan.<Integer>unbuffered();
            var reported = new ArrayList<Integer>();
            var received = new ArrayList<Integer>();
            var next = new AtomicInteger();
            for (int round = 0; round < 100; round++) {
                var sender = Actor.start(() -> {
                    while (true) {
                        int number = next.incrementAndGet();
                        if (numbers.sendWithin(number, ofNanos(1 + number % 7 * 10_000L))) reported.add(number);
                    }
                });
                for (int i = 0; i < 10; i++) received.add(numbers.receive());
                sender.cancel();
                Integer late = numbers.tryReceive();
                if (late != null) received.add(late);
                assertThat(sender.thrown()).isInstanceOf(CancellationException.class);
            }
            assertThat(received).isEqualTo(reported);
        });
    }
}
