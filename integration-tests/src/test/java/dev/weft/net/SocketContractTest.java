package dev.weft.net;

import static dev.weft.net.Sockets.receive;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.task.TaskState;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The contract on real sockets. That the JDK's own pass shows that it is theirs. */
class SocketContractTest {
    @Nested
    class OfTheJdk extends SocketContract {
        @Override
        void run(Body<Exception> body) throws Exception {
            Runs.run(Backend.VIRTUAL, body);
        }

        @Override
        Socket newSocket() {
            return new Socket();
        }

        @Override
        ServerSocket newServerSocket() throws IOException {
            return new ServerSocket();
        }

        @Override
        void awaitWaiting(Task task) {
            while (TaskState.of(task).observedState() != TaskInfo.State.IN_JDK_WAIT) {
                assertThat(task.isDone()).as("whether it ended instead").isFalse();
                Weft.yieldNow();
            }
        }
    }

    abstract static class OnBackend extends NetContract {
        private final Backend backend;

        OnBackend(Backend backend) {
            this.backend = backend;
        }

        @Override
        void run(Body<Exception> body) throws Exception {
            Runs.run(backend, body);
        }
    }

    @Nested
    class OnVirtual extends OnBackend {
        OnVirtual() {
            super(Backend.VIRTUAL);
        }
    }

    @Nested
    class OnContinuation extends OnBackend {
        OnContinuation() {
            super(Backend.CONTINUATION);
        }

        @Test
        void aSecondTaskInOneHandshakeIsToldWhatToDo() throws Exception {
            connected((plain, silent) -> {
                SSLSocket client = TestTls.client(plain, "TLSv1.3");
                Helper reader = start(() -> receive(client, 1)).waiting();

                assertThatThrownBy(() -> client.getOutputStream().write(1))
                        .hasMessageContaining("call startHandshake() before another task gets the socket");
                assertThat(reader.outcome()).isInstanceOf(IOException.class);
                assertThat(plain.isClosed()).isTrue();
            });
        }
    }

    @Nested
    class OnThreads extends OnBackend {
        OnThreads() {
            super(Backend.THREADS);
        }
    }

    @Nested
    class OnParallel extends OnBackend {
        OnParallel() {
            super(Backend.PARALLEL);
        }
    }

    @Nested
    class OnAHostedScheduler extends NetContract {
        @Override
        void run(Body<Exception> body) {
            try (Scheduler hosted = Scheduler.builder().hosted()) {
                var done = hosted.submit(() -> {
                    body.run();
                    return true;
                });
                while (!done.isDone()) hosted.pump(Duration.ofMillis(1));
                done.join();
            }
        }
    }

    /** An interrupt stands for the cancel. */
    @Nested
    class OnOrdinaryThreads extends NetContract {
        @Override
        void run(Body<Exception> body) throws Exception {
            body.run();
        }

        @Override
        Helper start(Body<Exception> body) {
            var thrown = new AtomicReference<Throwable>();
            Thread thread = Thread.ofPlatform().daemon().start(() -> thrown.set(catchThrowable(body::run)));
            return new Helper() {
                @Override
                public Helper waiting() {
                    Runs.awaitParked(thread);
                    return this;
                }

                @Override
                public Helper cancel() {
                    thread.interrupt();
                    return this;
                }

                @Override
                public Throwable outcome() throws InterruptedException {
                    thread.join();
                    return thrown.get();
                }
            };
        }
    }
}
