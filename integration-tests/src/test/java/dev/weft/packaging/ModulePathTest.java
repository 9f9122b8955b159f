package dev.weft.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.ForkedJvm.Result;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** A user's own module, with nothing beside it but the two libraries and slf4j-api. */
class ModulePathTest {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private static String modulePath;

    @BeforeAll
    static void compileTheModule(@TempDir Path directory) throws IOException, URISyntaxException {
        Path descriptor = Files.writeString(
                directory.resolve("module-info.java"), "module app { requires dev.weft.primitives; }");
        Path main = Files.writeString(directory.resolve("Main.java"), """
                package app;

                public class Main {
                    public static void main(String[] args) {
                        dev.weft.Weft.run(() -> {
                            var words = dev.weft.chan.Chan.<String>unbuffered();
                            dev.weft.Weft.go(() -> words.send("hello"));
                            System.out.print(words.receive());
                            words.receive();
                        });
                    }
                }
                """);
        String libraries = String.join(File.pathSeparator, jarOf(Weft.class), jarOf(Chan.class), jarOf(Logger.class));
        String classes = directory.resolve("classes").toString();
        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, "-p", libraries, "-d", classes, descriptor.toString(), main.toString());
        assertThat(status).isZero();
        modulePath = classes + File.pathSeparator + libraries;
    }

    @Test
    void theDocumentedFlagsAreEnough() {
        for (Result result : List.of(
                run("--add-opens=java.base/java.lang=dev.weft"),
                run("--add-opens=java.base/java.lang=dev.weft", "-Dweft.backend=continuation"),
                run("--add-opens=java.base/java.lang=dev.weft", "-Dweft.backend=threads"))) {
            assertThat(result.stderr()).contains("all tasks are asleep");
            assertThat(result.stdout()).isEqualTo("hello");
        }
    }

    @Test
    void theThreadsBackendNeedsNoFlagButThenOnlySuspectsTheDeadlock() {
        try (var running = start("-Dweft.backend=threads")) {
            await().atMost(LIMIT).until(() -> running.stderr().contains("--add-opens java.base/java.lang=dev.weft"));

            assertThat(running.stderr()).contains("suspected deadlock", "all tasks are asleep");
            assertThat(running.stdout()).isEqualTo("hello");
        }
    }

    @Test
    void theClassPathsFlagIsAnsweredWithTheModulesOwn() {
        assertThat(run("--add-opens=java.base/java.lang=ALL-UNNAMED").stderr())
                .contains("java.base/java.lang=dev.weft");
    }

    private static Result run(String... flags) {
        try (var running = start(flags)) {
            return running.await();
        }
    }

    private static ForkedJvm.Running start(String... flags) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(flags));
        command.addAll(List.of("-p", modulePath, "-m", "app/app.Main"));
        return ForkedJvm.start(new ProcessBuilder(command), LIMIT);
    }

    private static String jarOf(Class<?> member) throws URISyntaxException {
        return Path.of(member.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
    }
}
