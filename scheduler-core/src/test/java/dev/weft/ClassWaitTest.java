package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Waiting for a class that another thread initializes is no switch point, though JDK 26 and later unmount there. */
class ClassWaitTest {
    @AutoClose
    private final WeftLog log = new WeftLog();

    private int total;

    /** Defines its own {@link User} and {@link Lazy}, and has the latter's initializer run the action. */
    private static final class FreshClasses extends ClassLoader implements Runnable {
        private static final byte[] USER = bytesOf(User.class);
        private static final byte[] LAZY = bytesOf(Lazy.class);

        private final Runnable initializer;

        private FreshClasses(Runnable initializer) {
            this.initializer = initializer;
        }

        /** Returns a function that gives 1, and needs a class that is not initialized yet. */
        static IntSupplier user(Runnable initializer) throws ReflectiveOperationException {
            var loader = new FreshClasses(initializer);
            loader.defineClass(null, LAZY, 0, LAZY.length);
            return (IntSupplier) loader.defineClass(null, USER, 0, USER.length)
                    .getConstructor()
                    .newInstance();
        }

        @Override
        public void run() {
            initializer.run();
        }

        private static byte[] bytesOf(Class<?> type) {
            try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static final class User implements IntSupplier {
        @Override
        public int getAsInt() {
            return Lazy.one();
        }
    }

    public static final class Lazy {
        static {
            ((Runnable) Lazy.class.getClassLoader()).run();
        }

        private Lazy() {}

        public static int one() {
            return 1;
        }
    }

    /** Returns a user of a class that the thread is initializing, and will be until {@code mayEnd} is complete. */
    private static IntSupplier halfInitializedBy(Thread.Builder thread, CompletableFuture<Void> mayEnd)
            throws ReflectiveOperationException {
        var begun = new CompletableFuture<Void>();
        IntSupplier user = FreshClasses.user(() -> {
            begun.complete(null);
            mayEnd.join();
        });
        thread.start(() -> assertThat(user.getAsInt()).isOne());
        begun.join();
        return user;
    }

    private String stallOfTwoAdders(Backend backend, Thread.Builder initializer, boolean interrupt) throws Exception {
        var mayEnd = new CompletableFuture<Void>();
        IntSupplier user = halfInitializedBy(initializer.name("loader"), mayEnd);
        var waiter = new CompletableFuture<Thread>();
        try (var scheduler = Scheduler.builder()
                .backend(backend)
                .stallThreshold(ofMillis(100))
                .start()) {
            var done = scheduler.submit(() -> {
                var first = go("first", () -> {
                    waiter.complete(Thread.currentThread());
                    total += user.getAsInt();
                });
                var second = go("second", () -> total += user.getAsInt());
                first.join();
                second.join();
                return true;
            });
            try {
                String stall = log.await("a wait for the class");
                if (interrupt) waiter.join().interrupt();
                assertThat(scheduler.snapshot().toString()).contains("\"first\"", "\"second\"");
                return stall;
            } finally {
                mayEnd.complete(null);
                done.join();
            }
        }
    }

    @OnCarrierBackends
    void aTaskKeepsItsTurnAndTheStallNamesTheClass(Backend backend) throws Exception {
        assertThat(stallOfTwoAdders(backend, Thread.ofPlatform(), false))
                .contains(
                        "\"first\" has kept the carrier",
                        "a wait for the class " + Lazy.class.getName() + ", which thread \"loader\" is initializing");
        assertThat(total).isEqualTo(2);
    }

    @Test
    void anInterruptDoesNotEndTheTurnAndAVirtualInitializerIsNamed() throws Exception {
        assertThat(stallOfTwoAdders(Backend.VIRTUAL, Thread.ofVirtual(), true))
                .contains("which thread \"loader\" is initializing");
        assertThat(total).isEqualTo(2);
    }

    @Test
    void twoSchedulersThatRaceForFreshClassesBreakNoAtomicSection() throws Exception {
        List<IntSupplier> users = new ArrayList<>();
        for (int i = 0; i < 3_000; i++) users.add(FreshClasses.user(() -> LockSupport.parkNanos(20_000)));
        try (var one = Scheduler.builder().backend(Backend.VIRTUAL).start();
                var other = Scheduler.builder().backend(Backend.VIRTUAL).start()) {
            var brokenInOne = one.submit(() -> countBrokenSections(users));
            var brokenInOther = other.submit(() -> countBrokenSections(users));

            assertThat(List.of(brokenInOne.join(), brokenInOther.join())).containsExactly(0, 0);
        }
    }

    private static int countBrokenSections(List<IntSupplier> users) {
        var turnsOfBystander = new AtomicInteger();
        Task bystander = go(() -> {
            while (true) {
                turnsOfBystander.incrementAndGet();
                yieldNow();
            }
        });
        int broken = 0;
        for (IntSupplier user : users) {
            if (turnsOfBystander.get() + user.getAsInt() != turnsOfBystander.get() + 1) broken++;
            yieldNow();
        }
        bystander.cancel();
        return broken;
    }
}
