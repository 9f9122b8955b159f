package dev.weft;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JDK's interrupt wakes a platform thread, and afterwards closes any channel that the thread has entered since. */
class LateInterruptTest {
    private final CompletableFuture<Boolean> writtenDuringInterrupt = new CompletableFuture<>();
    private volatile boolean written;

    /** A thread whose interrupter is held up for as long as the thread can run on. */
    private final class SlowlyInterrupted extends Thread {
        SlowlyInterrupted(Runnable body) {
            super(body);
        }

        @Override
        public void interrupt() {
            super.interrupt();
            while (!written && !isEnteringAChannel()) Thread.onSpinWait();
            writtenDuringInterrupt.complete(written);
        }

        private boolean isEnteringAChannel() {
            StackTraceElement[] stack = getStackTrace();
            return stack.length > 0 && stack[0].getMethodName().equals("blockedOn") && getState() == State.BLOCKED;
        }
    }

    @Test
    void cleanupEntersNoChannelUntilTheInterruptIsComplete(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("goodbye");
        try (var channel = FileChannel.open(file, CREATE, WRITE)) {
            Scheduler.builder()
                    .backend(Backend.THREADS)
                    .threadFactory(SlowlyInterrupted::new)
                    .run(() -> Weft.go(() -> {
                        try {
                            Thread.sleep(Duration.ofDays(1));
                        } finally {
                            channel.write(ByteBuffer.allocate(8));
                            written = true;
                        }
                    }));
        }
        assertThat(writtenDuringInterrupt.join()).isFalse();
        assertThat(file).hasSize(8);
    }
}
