package dev.weft.chan;

import static dev.weft.Weft.go;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Lines over real pipes: the child reads its System.in, and the test reads the child's output. */
class ProcessLinesTest {
    /** Echoes lines until "stop", and then returns from main while a task waits for the next. */
    static final class Echo {
        public static void main(String[] args) {
            Runs.run(Backend.valueOf(args[0]), () -> {
                var stopped = new Signal();
                go(() -> Pipeline.run(pipeline -> {
                    for (String line : pipeline.lines(System.in)) {
                        if (line.equals("stop")) stopped.fire();
                        else System.out.println("echo " + line);
                    }
                }));
                stopped.await();
            });
            System.out.print("ended");
            System.out.flush();
        }
    }

    private static Process startEcho(Backend backend) throws IOException {
        var builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dstdout.encoding=UTF-8",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Echo.class.getName(),
                backend.name());
        return builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    private static void type(Process child, String line) throws IOException {
        child.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        child.getOutputStream().flush();
    }

    @OnEveryBackend
    void linesComeAsTheyAreWrittenAndAnOpenStdinHoldsUpNoExit(Backend backend) throws Exception {
        Process child = startEcho(backend);
        try {
            Runs.run(
                    backend,
                    () -> Pipeline.run(pipeline -> {
                        var lines = pipeline.lines(child.getInputStream());
                        type(child, "caf\u00e9");
                        assertThat(lines.receive()).isEqualTo("echo caf\u00e9");
                        type(child, "stop");
                        assertThat(lines.stream().toList()).containsExactly("ended");
                    }));
            assertThat(child.waitFor(Duration.ofSeconds(30))).isTrue();
            assertThat(child.exitValue()).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    @Test
    void aSilentChildHoldsUpNoShutdownAndCanBeDestroyedUnderTheRead() throws Exception {
        Process child = startEcho(Backend.VIRTUAL);
        try {
            Runs.run(Backend.VIRTUAL, () -> {
                var heard = new Signal();
                go(() -> Pipeline.run(
                        pipeline -> pipeline.lines(child.getInputStream()).forEach(_ -> heard.fire())));
                type(child, "one");
                heard.await();
            });
            assertThat(child.isAlive()).isTrue();
        } finally {
            child.destroyForcibly();
        }
        assertThat(child.waitFor(Duration.ofSeconds(30))).isTrue();
    }
}
