package dev.weft.packaging;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Scheduler;
import dev.weft.testing.ForkedJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application may put slf4j-api 1.7 in place of the version that Weft is built with. */
class OldSlf4jTest {
    @Test
    void warningsAndErrorsReachTheLogger(@TempDir Path directory) throws IOException {
        String classPath = Stream.concat(
                        Stream.of(Path.of("target", "slf4j-1.7") + File.separator + "*"),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> !entry.contains("slf4j") && !entry.contains("logback")))
                .collect(Collectors.joining(File.pathSeparator));
        Path log = Files.createFile(directory.resolve("log"));

        var result = ForkedJvm.of(StallThenFailure.class)
                .withWeftFlags()
                .flags("-cp", classPath, "-Dorg.slf4j.simpleLogger.logFile=" + log)
                .args(log.toString())
                .run();

        assertThat(result.stderr()).isEmpty();
        assertThat(log)
                .content()
                .contains("WARN dev.weft - stall in Scheduler \"{}\"")
                .contains("ERROR dev.weft - Scheduler \"{}\" is shutting down", "IllegalStateException: planted");
    }

    static final class StallThenFailure {
        public static void main(String[] args) throws IOException {
            var scheduler =
                    Scheduler.builder().name("{}").stallThreshold(ofMillis(100)).start();
            scheduler.go(() -> {
                scheduler.go(() -> {});
                while (Files.size(Path.of(args[0])) == 0) Thread.onSpinWait();
                throw new IllegalStateException("planted");
            });
            while (!Files.readString(Path.of(args[0])).contains("planted")) Thread.onSpinWait();
        }
    }
}
