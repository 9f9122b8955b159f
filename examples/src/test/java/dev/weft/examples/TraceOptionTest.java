package dev.weft.examples;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.testing.OnEveryBackend;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceOptionTest {
    @TempDir
    Path directory;

    @OnEveryBackend
    void aDeadlockedExampleWritesItsTraceAndSaysWhere(Backend backend) {
        Path page = directory.resolve("dinner.html");
        var result = launch(backend, "philosophers", "--trace", page.toString());

        assertThat(result.status()).isEqualTo(Launcher.DEADLOCK);
        assertThat(result.stderr()).contains("Trace: " + page);
        assertThat(page).content().contains("\"ending\":\"deadlock\"", "\"name\":\"philosopher-4\"");
    }

    @Test
    void aFileThatCannotBeUsedIsAMistakeOfUsage() throws Exception {
        Files.createDirectory(directory.resolve("folder.json"));

        assertRefused("trace.txt", "End its name in .html");
        assertRefused("missing/trace.json", "there is no directory");
        assertRefused("folder.json", "cannot be written");
    }

    private void assertRefused(String file, String reason) {
        var result = launch("sieve", "--trace", directory.resolve(file).toString());

        assertThat(result.status()).isEqualTo(Launcher.USAGE);
        assertThat(result.stderr()).contains(reason);
        assertThat(result.stdout()).isEmpty();
    }
}
