package dev.weft.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verdicts that depend on a JVM's flags, or on something that cannot be taken out of it again. */
class OwnJvmVerdictTest {
    private static final String FLAG = "--add-opens=java.base/java.lang=ALL-UNNAMED";
    private static final String QUICK = "-Dweft.suspicion.millis=100";

    static final class EveryDeadlock {
        /** Beside a possible waker, a wait for a future is not even suspected. */
        static Map<String, Body<?>> programs() {
            var all = new LinkedHashMap<String, Body<?>>(Deadlocks.all());
            all.put("a future that only a stuck task would complete", () -> {
                var answer = new CompletableFuture<Object>();
                Weft.go(() -> answer.complete(Chan.unbuffered().receive()));
                Weft.await(answer);
            });
            return all;
        }

        public static void main(String[] args) throws Exception {
            for (Backend backend : Backend.values()) {
                for (var program : programs().entrySet()) {
                    try {
                        Scheduler.builder().backend(backend).run(program.getValue());
                    } catch (DeadlockException e) {
                        IO.println(program.getKey() + ": "
                                + e.getMessage().lines().findFirst().orElseThrow());
                    }
                }
            }
        }
    }

    @Test
    void everyDeadlockIsThrownInALoneJvm() {
        var result = ForkedJvm.of(EveryDeadlock.class).withWeftFlags().run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .hasSize(Backend.values().length * EveryDeadlock.programs().size())
                .allMatch(line -> line.contains(": all tasks are asleep - deadlock!"));
    }

    /** Waits for SIGTERM, first through a signal handler and then through a shutdown hook. */
    static final class Server {
        public static void main(String[] args) throws Exception {
            var reload = new Signal().named("reload");
            Object jdksOwn = handleTerm(handlerThatFires(reload));
            Weft.run(reload::await);
            handleTerm(jdksOwn);
            Thread main = Thread.currentThread();
            Weft.run(() -> {
                var stop = new Signal().named("stop");
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    stop.fire();
                    while (main.isAlive()) Thread.onSpinWait();
                }));
                stop.await();
            });
            IO.println("stopped in order");
        }

        // Naming sun.misc.Signal in source is a warning that cannot be suppressed.
        private static Object handlerThatFires(Signal signal) throws ReflectiveOperationException {
            var run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo((Runnable) signal::fire);
            return MethodHandleProxies.asInterfaceInstance(
                    Class.forName("sun.misc.SignalHandler"), MethodHandles.dropArguments(run, 0, Object.class));
        }

        private static Object handleTerm(Object handler) throws ReflectiveOperationException {
            Class<?> signal = Class.forName("sun.misc.Signal");
            return signal.getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"))
                    .invoke(null, signal.getConstructor(String.class).newInstance("TERM"), handler);
        }
    }

    @OnEveryBackend
    @DisabledOnOs(OS.WINDOWS)
    void aRunThatWaitsForASignalHandlerOrAShutdownHookIsNotKilled(Backend backend) {
        try (var server = ForkedJvm.of(Server.class)
                .flags(FLAG, QUICK, "-Dweft.backend=" + backend)
                .start()) {
            ProcessHandle process = ProcessHandle.of(server.pid()).orElseThrow();
            awaitOutput(server, "the handler of SIGTERM");
            process.destroy();
            awaitOutput(server, "(" + OwnJvmVerdictTest.class.getName() + ")");
            process.destroy();

            assertThat(server.await().stdout()).contains("stopped in order");
        }
    }

    private static void awaitOutput(ForkedJvm.Running jvm, String text) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(jvm.stdout() + jvm.stderr()).contains(text));
    }

    static final class LockCycle {
        public static void main(String[] args) throws Exception {
            if (Boolean.getBoolean("asynchronous"))
                AsynchronousServerSocketChannel.open().close();
            Weft.run(Deadlocks::oppositeOrders);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-Dweft.backend=threads | hooks without --add-opens java.base/java.lang=ALL-UNNAMED",
                FLAG + " -Djdk.trackAllThreads=false | hooks with -Djdk.trackAllThreads=false",
                FLAG + " --enable-native-access=ALL-UNNAMED | a callback from native code",
                FLAG + " --illegal-native-access=allow | a callback from native code",
                FLAG + " -Dasynchronous=true | thread \""
            })
    void aJvmThatAllowsNoProofSaysWhyAndStillFreesItsTasks(String flags, String why) {
        var result = ForkedJvm.of(LockCycle.class)
                .flags(flags.split(" "))
                .flags(QUICK, "-Dweft.suspicion=Fail")
                .run();

        assertThat(result.stderr())
                .contains("DeadlockException: suspected deadlock", "Cycle: ", why)
                .doesNotContain("gave up");
    }
}
