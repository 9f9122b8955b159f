package dev.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Runs a main class in a new JVM, on the tests' class path and with none of their flags. */
public final class ForkedJvm {
    private final String mainClass;
    private final List<String> flags = new ArrayList<>();
    private final List<String> args = new ArrayList<>();
    private Path directory = Path.of("").toAbsolutePath();
    private Duration timeLimit = Duration.ofSeconds(30);

    /** How a JVM ended, and all that it printed. */
    public record Result(int status, String stdout, String stderr) {}

    private ForkedJvm(String mainClass) {
        this.mainClass = mainClass;
    }

    public static ForkedJvm of(Class<?> mainClass) {
        return new ForkedJvm(mainClass.getName());
    }

    /** Adds the flag that the single-carrier backends and a proof of deadlock need. */
    public ForkedJvm withWeftFlags() {
        return flags("--add-opens=java.base/java.lang=ALL-UNNAMED");
    }

    /** Adds the test kit's agent, which stands in for Weft's flags. The kit must be on the class path. */
    public ForkedJvm withAgent() {
        return flags(agentFlag());
    }

    /** Returns a {@code -javaagent} flag whose jar is only a manifest, so that the kit's classes may be in a folder. */
    public static String agentFlag() {
        var manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "dev.weft.test.internal.agent.Agent");
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        try {
            Path jar = Files.createTempFile("weft-agent", ".jar");
            jar.toFile().deleteOnExit();
            new JarOutputStream(Files.newOutputStream(jar), manifest).close();
            return "-javaagent:" + jar;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public ForkedJvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    public ForkedJvm args(String... more) {
        args.addAll(List.of(more));
        return this;
    }

    public ForkedJvm directory(Path workingDirectory) {
        directory = workingDirectory;
        return this;
    }

    public ForkedJvm timeLimit(Duration limit) {
        timeLimit = limit;
        return this;
    }

    /** Runs the JVM to its end. Past the time limit it is killed, and the test fails with its output. */
    public Result run() {
        try (Running running = start()) {
            return running.await();
        }
    }

    public Running start() {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(flags);
        command.add(mainClass);
        command.addAll(args);
        var builder = new ProcessBuilder(command).directory(directory.toFile());
        // These would smuggle flags in, and announce it on stderr.
        List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS").forEach(builder.environment()::remove);
        return start(builder, timeLimit);
    }

    /** Starts any process under the same supervision. */
    public static Running start(ProcessBuilder builder, Duration timeLimit) {
        try {
            return new Running(builder, timeLimit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A live process. Its output goes to files, so it never waits for a reader. Closing kills it. */
    public static final class Running implements AutoCloseable {
        private final Path stdout = Files.createTempFile("weft-fork", ".out");
        private final Path stderr = Files.createTempFile("weft-fork", ".err");
        private final Process process;
        private final Duration timeLimit;

        private Running(ProcessBuilder builder, Duration timeLimit) throws IOException {
            this.timeLimit = timeLimit;
            process = builder.redirectOutput(stdout.toFile())
                    .redirectError(stderr.toFile())
                    .start();
            process.getOutputStream().close();
        }

        public long pid() {
            return process.pid();
        }

        public String stdout() {
            return read(stdout);
        }

        public String stderr() {
            return read(stderr);
        }

        public Result await() {
            try {
                if (!process.waitFor(timeLimit)) {
                    throw new AssertionError("still running after " + timeLimit + output());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("interrupted while the process was running" + output(), e);
            }
            return new Result(process.exitValue(), stdout(), stderr());
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
            try {
                Files.deleteIfExists(stdout);
                Files.deleteIfExists(stderr);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private String output() {
            return "\nstdout:\n" + stdout() + "\nstderr:\n" + stderr();
        }

        private static String read(Path file) {
            try {
                // Not readString, which would refuse a character that is only half written.
                return new String(Files.readAllBytes(file), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
