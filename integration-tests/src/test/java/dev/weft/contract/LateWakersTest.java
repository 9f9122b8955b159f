package dev.weft.contract;

import static dev.weft.Weft.blocking;
import static dev.weft.contract.Verdicts.assertDeadlocks;
import static dev.weft.contract.Verdicts.lateSend;
import static dev.weft.contract.Verdicts.once;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.sun.net.httpserver.HttpServer;
import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.contract.Verdicts.OlderThread;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.sync.Mutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Correct programs whose waker comes late, from outside the run, and which declare nothing shared. Those whose waker
 * has no thread yet need a JVM of their own, and are in {@link OwnJvmVerdictTest}.
 */
@SuppressWarnings("LockNotBeforeTry") // The outsider is the one that unlocks.
class LateWakersTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int RELAY_LENGTH = 400;

    interface Program {
        void runOn(Backend backend) throws Exception;
    }

    @ParameterizedTest
    @MethodSource("programs")
    void isNotKilled(Program program, Backend backend) throws Exception {
        // These show that the program's own waker was all that stood between it and a verdict.
        assertDeadlocks(backend, () -> new Signal().await());
        program.runOn(backend);
        assertDeadlocks(backend, () -> new Signal().await());
    }

    @ParameterizedTest
    @EnumSource
    void aDeadlockThatOutlastsADeadlineAroundRunIsThrown(Backend backend) {
        var lock = new Mutex();
        lock.lock();
        try (var context = Context.background().withTimeout(Duration.ofMillis(200))) {
            context.run(() -> assertDeadlocks(backend, lock::lock));
        }
    }

    static Stream<Arguments> programs() {
        Map<String, Program> all = new LinkedHashMap<>();
        all.put("a thread", sentBy(job -> new Thread(job).start()));
        all.put("a thread's thread", sentBy(job -> new Thread(() -> new Thread(job).start()).start()));
        all.put("a thread from a blocking call", sentBy(job -> blocking(() -> new Thread(job).start())));
        all.put("a thread named like one of the JDK's", sentBy(job -> new Thread(job, "Finalizer").start()));
        all.put("a virtual thread", sentBy(Thread::startVirtualThread));
        all.put(
                "a virtual thread that inherits nothing",
                sentBy(Thread.ofVirtual().inheritInheritableThreadLocals(false)::start));
        all.put("an old pool", sentByOld(() -> Executors.newFixedThreadPool(2)));
        all.put("an old ForkJoinPool", sentByOld(() -> new ForkJoinPool(1)));
        all.put("an old executor of virtual threads", sentByOld(Executors::newVirtualThreadPerTaskExecutor));
        all.put(
                "an old pool of virtual threads",
                sentByOld(
                        () -> Executors.newFixedThreadPool(1, Thread.ofVirtual().factory())));
        all.put("a java.util.Timer", LateWakersTest::timer);
        all.put("the common pool", sentBy(ForkJoinPool.commonPool()));
        all.put("a delayed job of the common pool", sentBy(CompletableFuture.delayedExecutor(20, MILLISECONDS)));
        all.put("an orTimeout", sentBy(LateWakersTest::afterTimeout));
        all.put("a common pool job that waits for a future", sentBy(LateWakersTest::afterJoin));
        all.put("a child process", sentBy(LateWakersTest::afterChildExits));
        all.put("a warm HttpClient", LateWakersTest::warmHttpClient);
        all.put("an asynchronous channel", LateWakersTest::asynchronousChannel);
        all.put("another scheduler", LateWakersTest::anotherScheduler);
        all.put("a relay of threads", relayedBy(job -> new Thread(job).start()));
        all.put("a relay of virtual threads", relayedBy(Thread::startVirtualThread));
        all.put("a relay of delayed jobs", relayedBy(CompletableFuture.delayedExecutor(0, MILLISECONDS)));
        all.put("a relay of virtual threads that were made earlier", LateWakersTest::relayMadeEarlier);
        all.put("an outsider that closes", withOlder(older -> {
            var results = Chan.<String>unbuffered();
            older.run(once(Task.current(), results::close));
            assertThat(results.iterator().hasNext()).isFalse();
        }));
        all.put("an outsider that unlocks a task's lock", withOlder(older -> {
            var lock = new Mutex();
            lock.lock();
            older.run(once(Task.current(), lock::unlock));
            lock.lock();
        }));
        all.put("an outsider that releases a permit", withOlder(older -> {
            var permits = new Semaphore(1);
            permits.acquire(1);
            older.run(once(Task.current(), () -> permits.release(1)));
            permits.acquire(1);
        }));
        all.put("an outsider that counts down", withOlder(older -> {
            var pending = new WaitGroup();
            pending.add(1);
            older.run(once(Task.current(), pending::done));
            pending.await();
        }));
        all.put("an outsider that cancels a task", withOlder(older -> {
            older.run(once(Task.current(), Task.current()::cancel));
            assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
        }));
        all.put("an outsider that cancels a context", withOlder(older -> {
            try (var context = Context.background().withCancel()) {
                older.run(once(Task.current(), context::cancel));
                assertThatThrownBy(() -> context.run(new Signal()::await)).isInstanceOf(ContextException.class);
            }
        }));
        all.put("a thread that interrupts the caller of run, and ends", LateWakersTest::interruptedCaller);
        all.put("a deadline around the call of run", LateWakersTest::deadlineAroundRun);
        all.put("a thread that cancels a context around the call of run, and ends", LateWakersTest::cancelAroundRun);
        return all.entrySet().stream()
                .flatMap(each -> Stream.of(Backend.values())
                        .map(backend -> argumentSet(each.getKey() + " on " + backend, each.getValue(), backend)));
    }

    private static void deadlineAroundRun(Backend backend) {
        try (var context = Context.background().withTimeout(Duration.ofMillis(200))) {
            assertThatThrownBy(() -> context.run(() -> Runs.run(backend, new Signal()::await)))
                    .isInstanceOf(ContextException.class);
        }
    }

    private static void cancelAroundRun(Backend backend) {
        try (var context = Context.background().withCancel()) {
            Body<RuntimeException> main = () -> {
                new Thread(once(Task.current(), context::cancel)).start();
                new Signal().await();
            };
            assertThatThrownBy(() -> context.run(() -> Runs.run(backend, main))).isInstanceOf(ContextException.class);
        }
    }

    private static Program sentBy(Executor starter) {
        return backend -> Runs.run(backend, () -> {
            var chan = Chan.<Integer>unbuffered();
            starter.execute(lateSend(chan));
            assertThat(chan.receive()).isOne();
        });
    }

    private static Program sentByOld(Supplier<ExecutorService> newPool) {
        return backend -> {
            try (ExecutorService pool = newPool.get()) {
                pool.submit(() -> {}).get();
                sentBy(pool).runOn(backend);
            }
        };
    }

    private interface Main {
        void run(OlderThread older) throws Exception;
    }

    private static Program withOlder(Main main) {
        return backend -> {
            try (var older = new OlderThread()) {
                Runs.run(backend, () -> main.run(older));
            }
        };
    }

    /** Each runner starts the next and ends at once, so a look at the JVM's threads can easily miss them all. */
    private static Program relayedBy(Executor starter) {
        return backend -> Runs.run(backend, () -> {
            var finish = new Signal();
            relay(starter, RELAY_LENGTH, finish);
            finish.await();
        });
    }

    private static void relay(Executor starter, int left, Signal finish) {
        starter.execute(left == 0 ? finish::fire : () -> relay(starter, left - 1, finish));
    }

    private static void relayMadeEarlier(Backend backend) {
        var finish = new Signal();
        Queue<Thread> runners = new ArrayDeque<>();
        for (int i = 0; i < 10 * RELAY_LENGTH; i++) {
            runners.add(Thread.ofVirtual().unstarted(() -> runners.remove().start()));
        }
        runners.add(Thread.ofVirtual().unstarted(finish::fire));
        Runs.run(backend, () -> {
            runners.remove().start();
            finish.await();
        });
    }

    private static void timer(Backend backend) throws Exception {
        var timer = new Timer();
        try {
            sentBy(job -> timer.schedule(
                            new TimerTask() {
                                @Override
                                public void run() {
                                    job.run();
                                }
                            },
                            10))
                    .runOn(backend);
        } finally {
            timer.cancel();
        }
    }

    private static void afterTimeout(Runnable job) {
        var never = new CompletableFuture<>();
        var _ = never.whenComplete((_, _) -> job.run());
        var _ = never.orTimeout(20, MILLISECONDS);
    }

    private static void afterJoin(Runnable job) {
        var answer = new CompletableFuture<Boolean>().completeOnTimeout(true, 20, MILLISECONDS);
        ForkJoinPool.commonPool().execute(() -> {
            if (answer.join()) job.run();
        });
    }

    private static void afterChildExits(Runnable job) {
        try {
            String java = ProcessHandle.current().info().command().orElseThrow();
            var _ = new ProcessBuilder(java, "-version").start().onExit().thenRunAsync(job);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static void warmHttpClient(Backend backend) throws Exception {
        // An answer that came before thenRun would have the task run the job itself.
        var answers = new java.util.concurrent.Semaphore(1);
        var server = HttpServer.create(ANY_PORT, 0, "/", exchange -> {
            answers.acquireUninterruptibly();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        try (var client =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
            InetSocketAddress at = server.getAddress();
            var uri = new URI("http", null, at.getHostString(), at.getPort(), "/", null, null);
            var request = HttpRequest.newBuilder(uri).build();
            client.send(request, BodyHandlers.discarding());
            sentBy(job -> {
                        var _ = client.sendAsync(request, BodyHandlers.discarding())
                                .thenRun(job);
                        answers.release();
                    })
                    .runOn(backend);
        } finally {
            server.stop(0);
        }
    }

    private static void asynchronousChannel(Backend backend) throws Exception {
        var group = AsynchronousChannelGroup.withFixedThreadPool(1, Executors.defaultThreadFactory());
        try (var listener = AsynchronousServerSocketChannel.open(group).bind(ANY_PORT);
                var client = new Socket()) {
            client.connect(listener.getLocalAddress());
            sentBy(job -> listener.accept(job, new CompletionHandler<AsynchronousSocketChannel, Runnable>() {
                        @Override
                        public void completed(AsynchronousSocketChannel accepted, Runnable send) {
                            send.run();
                        }

                        @Override
                        public void failed(Throwable failure, Runnable send) {
                            throw new AssertionError(failure);
                        }
                    }))
                    .runOn(backend);
        } finally {
            group.shutdownNow();
            assertThat(group.awaitTermination(30, SECONDS)).isTrue();
        }
    }

    private static void anotherScheduler(Backend backend) throws Exception {
        for (Backend others : List.of(Backend.values())) {
            try (var other = Scheduler.builder().backend(others).start()) {
                sentBy(other).runOn(backend);
            }
        }
    }

    private static void interruptedCaller(Backend backend) {
        Thread caller = Thread.currentThread();
        Body<RuntimeException> main = () -> {
            new Thread(once(Task.current(), caller::interrupt)).start();
            new Signal().await();
        };
        assertThatThrownBy(() -> Runs.run(backend, main)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }
}
