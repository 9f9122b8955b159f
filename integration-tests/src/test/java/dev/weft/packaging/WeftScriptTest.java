package dev.weft.packaging;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.ForkedJvm.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs a copy of the {@code weft} script among stand-ins for Maven and the JDKs. */
@DisabledOnOs(OS.WINDOWS)
class WeftScriptTest {
    private Path home;
    private Path project;
    private Path source;
    private Path javaHome;

    @BeforeEach
    void layOutAProject(@TempDir Path temp) throws IOException {
        home = Files.createDirectory(temp.toRealPath().resolve("a home"));
        project = home.resolve("my weft");
        source = Files.createDirectories(project.resolve("examples/src/main")).resolve("A.java");
        Files.createFile(source);
        Files.copy(Path.of("../weft"), project.resolve("weft"), COPY_ATTRIBUTES);
        javaHome = jdk("new jdk", "25.0.1");
        script(home.resolve("bin/mvn"), """
                echo "maven on $JAVA_HOME: $*" | tee -a "$HOME/builds"
                touch examples/target/weft-examples.jar 2>/dev/null || true""");
    }

    @Test
    void argumentsDirectoryAndStatusPassThroughAndBuildNoiseDoesNot() {
        Result result = weft("run", "hash", "two words");

        assertThat(result.stdout().lines())
                .containsExactly(
                        home.toString(),
                        "-jar",
                        project.resolve("examples/target/weft-examples.jar").toString(),
                        "hash",
                        "two words");
        assertThat(result.status()).isEqualTo(2);
    }

    @Test
    void itBuildsAgainOnlyWhenASourceHasChanged() throws IOException {
        weft("run");
        weft("run");
        assertThat(Files.readAllLines(home.resolve("builds"))).hasSize(1);

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));
        weft("run");
        assertThat(Files.readAllLines(home.resolve("builds"))).hasSize(2);
    }

    @Test
    void aFailedBuildIsShownAndNothingRuns() throws IOException {
        script(home.resolve("bin/mvn"), "echo 'A.java:1: error'; exit 2");

        Result result = weft("run");

        assertThat(result.stderr()).contains("A.java:1: error", "the build failed");
        assertThat(result.stdout()).isEmpty();
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void anOldJavaHomeGivesWayToTheJdkOnThePath() throws IOException {
        script(home.resolve("bin/java"), "echo '    java.home = " + javaHome + "' >&2");
        Path recent = javaHome;
        javaHome = jdk("old jdk", "17.0.15");

        assertThat(weft("test", "-Dtest=X").stdout())
                .startsWith("maven on " + recent + ":")
                .contains("verify -Dtest=X");
    }

    @Test
    void anUnknownCommandGetsTheUsage() {
        Result result = weft("frobnicate");

        assertThat(result.stderr()).contains("Usage: ./weft", "unknown command 'frobnicate'");
        assertThat(result.status()).isEqualTo(64);
    }

    private Result weft(String... args) {
        var command = Stream.concat(Stream.of(project.resolve("weft").toString()), Stream.of(args));
        var builder = new ProcessBuilder(command.toList()).directory(home.toFile());
        builder.environment().put("HOME", home.toString());
        builder.environment().put("JAVA_HOME", javaHome.toString());
        builder.environment().put("PATH", home.resolve("bin") + ":" + System.getenv("PATH"));
        try (var running = ForkedJvm.start(builder, Duration.ofSeconds(30))) {
            return running.await();
        }
    }

    private Path jdk(String name, String version) throws IOException {
        Path jdk = home.resolve(name);
        script(jdk.resolve("bin/javac"), "exit 1");
        script(jdk.resolve("bin/java"), "pwd -P; printf '%s\\n' \"$@\"; exit 2");
        Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
        return jdk;
    }

    private static void script(Path file, String body) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
