package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Timer;
import dev.weft.spi.Guard;
import dev.weft.sync.Mutex;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A stack that overflows inside a primitive ends the run with that error, and harms nothing else. */
class StackOverflowTest {
    @OnEveryBackend
    void anOverflowAtAnyPointOfAnOperationEndsTheRunWithThatError(Backend backend) throws Exception {
        var result = ForkedJvm.of(Overflows.class)
                .withWeftFlags()
                .args(backend.name())
                .run();
        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsOnly("StackOverflowError", "fitted", "healthy")
                .endsWith("healthy");
    }

    /** Whether an overflow comes just before an unlock depends on the size of frames, so this plants that case. */
    @Test
    void anOverflowThatLeavesAGuardLockedStillEndsTheRun() {
        var result = ForkedJvm.of(LeftLocked.class).withWeftFlags().run();
        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly("VIRTUAL", "CONTINUATION", "THREADS", "PARALLEL");
    }

    static final class LeftLocked {
        public static void main(String[] args) throws ReflectiveOperationException {
            Field guard = Mutex.class.getDeclaredField("guard");
            guard.setAccessible(true);
            for (Backend backend : Backend.values()) {
                try {
                    Scheduler.builder()
                            .backend(backend)
                            .shutdownGrace(ofMillis(100))
                            .run(() -> {
                                var mutex = new Mutex();
                                mutex.lock();
                                for (int i = 0; i < 3; i++)
                                    awaitParked(go(() -> mutex.hold().close()));
                                ((Guard) guard.get(mutex)).lock();
                                throw new StackOverflowError();
                            });
                } catch (StackOverflowError _) {
                    System.out.println(backend);
                }
            }
        }
    }

    static final class Overflows {
        private static final int KINDS = 4;

        /** How many frames are still to be popped before the operation. */
        private static int toPop;

        public static void main(String[] args) throws InterruptedException {
            var scheduler = Scheduler.builder()
                    .backend(Backend.valueOf(args[0]))
                    .stackSize(256 << 10)
                    // For an overflow that leaves a guard locked. It must outlast a cold JVM's ordinary unwinding.
                    .shutdownGrace(ofSeconds(3));
            // A class whose initializer overflows is broken for good, so everything is first used at a safe depth.
            for (int kind = 0; kind < KINDS; kind++) program(scheduler, kind, Runnable::run);
            for (int room = 0; room < 10_000; room += 1 + room / 8) {
                for (int kind = 0; kind < KINDS; kind++) {
                    toPop = room;
                    try {
                        program(scheduler, kind, Overflows::nearTheEndOfTheStack);
                        System.out.println("fitted");
                    } catch (StackOverflowError _) {
                        System.out.println("StackOverflowError");
                    }
                }
            }
            Thread.startVirtualThread(() -> program(scheduler, 0, Runnable::run))
                    .join();
            System.out.println("healthy");
        }

        private static void program(Scheduler.Builder scheduler, int kind, Consumer<Runnable> where) {
            scheduler.run(() -> {
                var chan = Chan.<Integer>unbuffered();
                var mutex = new Mutex();
                mutex.lock();
                awaitParked(go(chan::receive), go(() -> mutex.hold().close()));
                Case[] cases = {chan.sending(1), Timer.after(ofDays(1)).receiving()};
                Body<RuntimeException> release = mutex::unlock;
                where.accept(
                        switch (kind) {
                            case 0 -> () -> chan.send(1);
                            case 1 -> () -> select(cases);
                            case 2 -> mutex::unlock;
                            default -> () -> go(release).join();
                        });
                if (kind < 2) mutex.unlock();
            });
        }

        private static void nearTheEndOfTheStack(Runnable operation) {
            if (descend(operation)) operation.run();
        }

        /** Returns whether the operation is still to be run. */
        @SuppressWarnings("InfiniteRecursion") // The overflow is how it finds the end of the stack.
        private static boolean descend(Runnable operation) {
            try {
                if (!descend(operation)) return false;
            } catch (StackOverflowError e) {
                if (toPop < 0) throw e;
            }
            if (toPop-- > 0) return true;
            operation.run();
            return false;
        }
    }
}
