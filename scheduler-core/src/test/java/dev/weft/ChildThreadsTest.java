package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.concurrent.CountDownLatch;

/** Each has a JVM of its own, because the JDK starts its socket pollers once, in whichever thread first needs them. */
class ChildThreadsTest {
    /** The JVM's exit waits 300 ms for a poller that sits in the kernel. */
    @OnEveryBackend
    void pollersStartOnlyForASocketAndNoChildKeepsItsParentsScheduler(Backend backend) {
        var result =
                ForkedJvm.of(Parent.class).withWeftFlags().args(backend.name()).run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly("pollers: false", "pollers: true", "collected");
    }

    static final class Parent {
        public static void main(String[] args) throws Exception {
            var builder = Scheduler.builder().backend(Backend.valueOf(args[0]));
            builder.run(() -> Weft.go(Weft::yieldNow).join());
            printWhetherPollersRun();

            var never = new CountDownLatch(1);
            var scheduler = builder.call(() -> {
                if (Thread.currentThread().isVirtual()) waitForASocket();
                else Thread.startVirtualThread(Parent::waitForASocket).join();
                Thread.startVirtualThread(() -> await(never));
                return new WeakReference<>(Scheduler.current());
            });
            printWhetherPollersRun();

            // Hangs, and so fails the test, if a child keeps it.
            while (!scheduler.refersTo(null)) System.gc();
            System.out.println("collected");
        }

        private static void printWhetherPollersRun() {
            System.out.println("pollers: "
                    + Thread.getAllStackTraces().keySet().stream()
                            .anyMatch(thread -> thread.getName().endsWith("Poller")));
        }

        private static void waitForASocket() {
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                server.setSoTimeout(1);
                server.accept().close();
            } catch (SocketTimeoutException _) {
                // It has waited, which is all that is wanted.
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }

        private static void await(CountDownLatch latch) {
            try {
                latch.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
