package dev.weft.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.testing.OnCarrierBackends;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** A task that an outsider answers quickly spins for the next answer, and does not leave the carrier. */
class QuickOutsiderTest {
    private static final int VALUES = 5_000;

    @OnCarrierBackends
    void noValueIsLostWhetherItComesBeforeDuringOrAfterTheSpin(Backend backend) throws Exception {
        Chan<Integer> values = Chan.<Integer>unbuffered().shared();
        var pauses = new SplittableRandom(1);
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            var inOrder = scheduler.submit(() -> {
                int count = 0;
                for (int i = 0; i < VALUES; i++) count += values.receive() == i ? 1 : 0;
                return count;
            });
            for (int i = 0; i < VALUES; i++) {
                for (int pause = pauses.nextInt(256); pause > 0; pause--) Thread.onSpinWait();
                values.send(i);
            }

            assertThat(inOrder.get()).isEqualTo(VALUES);
        }
    }

    @OnCarrierBackends
    void aCancelFromOutsideEndsTheWait(Backend backend) {
        var cleaned = new AtomicInteger();
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            for (int round = 0; round < 100; round++) {
                Chan<Integer> values = Chan.<Integer>unbuffered().shared();
                Task receiver = scheduler.go(() -> {
                    try {
                        while (true) values.receive();
                    } finally {
                        cleaned.incrementAndGet();
                    }
                });
                for (int i = 0; i < 10; i++) values.send(i);
                receiver.cancel();
                receiver.join();
            }
        }

        assertThat(cleaned).hasValue(100);
    }
}
