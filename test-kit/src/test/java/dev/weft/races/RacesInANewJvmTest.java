package dev.weft.races;

import static dev.weft.races.Racing.failure;
import static dev.weft.races.Racing.options;
import static dev.weft.races.Racing.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Weft;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.races.RaceSearch;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.WithAgent;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RacesInANewJvmTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path directory;

    @Test
    void withoutTheAgentTheOptionSaysWhatToAdd() {
        assertThatIllegalStateException()
                .isThrownBy(() -> options().explore(() -> {}))
                .withMessageContainingAll("races() needs the test kit's agent", "-javaagent:", "Maven", "Gradle");
    }

    /** Its race is rare enough to come after the runs that scout, and it has private accesses for them to find. */
    static final class Rare {
        int shared;

        static void body() {
            var rare = new Rare();
            boolean collides = Weft.random().nextInt(20) == 0;
            together(() -> rare.work(true), () -> rare.work(collides));
        }

        void work(boolean writes) {
            var own = new Rare();
            for (int i = 0; i < 20; i++) own.shared += i;
            if (writes) shared = own.shared;
        }

        public static void main(String[] args) {
            System.out.print(
                    failure(Explorer.options().replay(args[0]), Rare::body).getMessage());
        }
    }

    @Test
    @WithAgent
    void aRaceThatWasFoundAfterScoutingReplays() {
        ExplorationFailure found = LongStream.range(1, 20)
                .mapToObj(seed -> failure(options().seed(seed), Rare::body))
                .filter(each -> RaceSearch.scoutsOf(Token.parse(each.replayToken())) > 0)
                .findFirst()
                .orElseThrow();
        String story = found.getMessage().replaceFirst("(?s).*same way:(.*)Timeline.*", "$1");
        assertThat(ForkedJvm.of(Rare.class)
                        .withAgent()
                        .args(found.replayToken())
                        .run()
                        .stdout())
                .contains("data race on Rare.shared", story);
    }

    @Test
    void codeFromAJarIsNamedUntilTheAgentIsGivenItsPackage() throws IOException {
        Path library = compile("library", "Counter", CLASS_PATH, """
                package com.acme;

                public class Counter {
                    int count;

                    public void add() {
                        count++;
                    }
                }
                """);
        Path jar = directory.resolve("acme.jar");
        run("jar", "cf", jar.toString(), "-C", library.toString(), ".");
        String path = CLASS_PATH + File.pathSeparator + jar;
        Path app = compile("app", "Main", path, """
                public class Main {
                    public static void main(String[] args) {
                        System.out.println(dev.weft.test.Explorer.options().races().exhaustive(1).explore(() -> {
                            var counter = new com.acme.Counter();
                            dev.weft.Weft.go(counter::add);
                            counter.add();
                        }));
                    }

                    static void tooLong(int[] a) {
                        %s
                    }
                }
                """.formatted("a[0] = a[1];".repeat(3_000)));
        path += File.pathSeparator + app;

        assertThat(java("", path))
                .contains("passed, but this escaped", "cannot see into com.acme", ".jar=com.acme")
                .contains("cannot see all of Main: there is no room for probes in [tooLong]")
                .doesNotContain("all that the bound allows");
        assertThat(java("=org.other, com.acme.*", path)).contains("data race on Counter.count");
    }

    @Test
    void anArgumentThatIsNoPackageIsRefused() {
        ForkedJvm.Result result = ForkedJvm.of(Rare.class)
                .flags(ForkedJvm.agentFlag() + "=include=acme")
                .run();
        assertThat(result.status()).isOne();
        assertThat(result.stderr()).contains("takes the packages to rewrite", "\"include=acme\" is not one");
        assertThat(result.stdout()).isEmpty();
    }

    private Path compile(String folder, String name, String classPath, String source) throws IOException {
        Path file = Files.writeString(directory.resolve(name + ".java"), source);
        Path classes = directory.resolve(folder);
        run("javac", "-proc:none", "-cp", classPath, "-d", classes.toString(), file.toString());
        return classes;
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private String java(String agentArgument, String classPath) {
        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + directory,
                ForkedJvm.agentFlag() + agentArgument,
                "-cp",
                classPath,
                "Main");
        try (var running = ForkedJvm.start(command, Duration.ofSeconds(30))) {
            ForkedJvm.Result result = running.await();
            return result.stdout() + result.stderr();
        }
    }
}
