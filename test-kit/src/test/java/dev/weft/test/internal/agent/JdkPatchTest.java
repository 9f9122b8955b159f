package dev.weft.test.internal.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JdkPatchTest {
    /** The pool's own threads keep the real clock, and the last only seeds itself from it. */
    private static final List<String> MEANT_TO_BE_REAL = List.of("ForkJoinPool", "DelayScheduler", "ThreadLocalRandom");

    @Test
    void noClassOfThisJdksConcurrencyPackagesReadsTheClockUnpatched() throws IOException {
        Path root = Path.of(URI.create("jrt:/java.base/java/util/concurrent"));
        var readers = new ArrayList<String>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String constants = Files.readString(file, ISO_8859_1);
                if (constants.contains("nanoTime") || constants.contains("currentTimeMillis")) {
                    readers.add(root.relativize(file)
                            .toString()
                            .replace(".class", "")
                            .replace('/', '.'));
                }
            }
        }
        readers.removeAll(MEANT_TO_BE_REAL);
        assertThat(readers).containsExactlyInAnyOrderElementsOf(JdkPatch.CLOCK_READERS);
    }
}
