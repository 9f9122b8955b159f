package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.lang.ref.Reference;

/** A heap that fills up inside a primitive ends the run with that error, and harms nothing else. */
class OutOfMemoryTest {
    @OnEveryBackend
    void aChannelThatFillsTheHeapEndsTheRunWithThatError(Backend backend) throws Exception {
        assertEndsCleanly(backend, "channel");
    }

    @OnCarrierBackends
    void tasksThatFillTheHeapEndTheRunWithThatError(Backend backend) throws Exception {
        assertEndsCleanly(backend, "tasks");
    }

    @OnEveryBackend
    void aSwitchWithNoMemoryLeftEndsTheRunWithThatError(Backend backend) throws Exception {
        assertEndsCleanly(backend, "switch");
    }

    private static void assertEndsCleanly(Backend backend, String filler) throws Exception {
        var result = ForkedJvm.of(FillsTheHeap.class)
                .withWeftFlags()
                .flags("-Xmx16m", "-XX:+UseSerialGC")
                .args(backend.name(), filler)
                .run();
        assertThat(result.stdout().lines()).as(result.stderr()).containsExactly("OutOfMemoryError", "healthy");
    }

    static final class FillsTheHeap {
        public static void main(String[] args) throws InterruptedException {
            var scheduler =
                    Scheduler.builder().backend(Backend.valueOf(args[0])).shutdownGrace(ofSeconds(1));
            try {
                scheduler.run(() -> fill(args[1]));
            } catch (OutOfMemoryError e) {
                System.out.println("OutOfMemoryError");
            }
            Thread.startVirtualThread(() ->
                            scheduler.run(() -> go(() -> sleep(ofMillis(1))).join()))
                    .join();
            System.out.println("healthy");
        }

        private static void fill(String filler) {
            var never = new Signal();
            go(never::await);
            var hoard = Chan.<Object>unbounded();
            while (true) {
                switch (filler) {
                    case "channel" -> hoard.send(new long[4]);
                    case "tasks" -> go(never::await);
                    default -> switchWithHeapFull();
                }
            }
        }

        private static void switchWithHeapFull() {
            var chan = Chan.<Integer>unbuffered();
            go(() -> chan.forEach(_ -> {}));
            Object[] hoard = null;
            try {
                while (true) hoard = new Object[] {hoard};
            } catch (OutOfMemoryError full) {
                for (int i = 0; i < 3; i++) chan.send(i);
                throw full;
            } finally {
                Reference.reachabilityFence(hoard);
            }
        }
    }
}
