package dev.weft.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's program with nothing beside it but the jars that it needs. */
class ModulesTest {
    private static final List<String> WEFT = List.of("dev.weft.Weft", "org.slf4j.Logger");
    private static final List<String> KIT = List.of("dev.weft.test.Explorer");
    private static final List<String> JUNIT = List.of(
            "org.junit.jupiter.api.Test",
            "org.junit.jupiter.engine.JupiterTestEngine",
            "org.junit.platform.commons.JUnitException",
            "org.junit.platform.engine.TestEngine",
            "org.junit.platform.launcher.Launcher",
            "org.jspecify.annotations.Nullable",
            "org.opentest4j.TestAbortedException",
            "org.apiguardian.api.API");
    private static final String OPEN_TO_MODULE = "--add-opens=java.base/java.lang=dev.weft";
    private static final String WITHOUT_JUNIT = """
            package app;

            public class Main {
                public static void main(String[] args) {
                    try {
                        dev.weft.test.Explorer.explore(() -> {
                            dev.weft.Weft.sleep(java.time.Duration.ofHours(1));
                            throw new AssertionError("it is " + dev.weft.Weft.now());
                        });
                    } catch (AssertionError e) {
                        System.out.print(e.getMessage());
                    }
                }
            }
            """;
    private static final String[] REPORT = {
        "it is 2000-01-01T01:00:00Z", "sleeps at Main.java:7", "Timeline: ", "Replay: -Dweft.replay=2:"
    };

    @TempDir
    Path directory;

    @Test
    void theExplorerNeedsNoJunitOnTheClassPath() throws Exception {
        String path = join(pathOf(WEFT), pathOf(KIT));
        String app = compile(WITHOUT_JUNIT, "-cp", path);
        assertThat(java("--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", join(app, path), "app.Main"))
                .contains(REPORT);
    }

    @Test
    void theExplorerNeedsNoJunitOnTheModulePath() throws Exception {
        String path = join(pathOf(WEFT), pathOf(KIT));
        String app = compile(WITHOUT_JUNIT, "-p", path, descriptor("module app { requires dev.weft.test; }"));
        assertThat(java(OPEN_TO_MODULE, "-p", join(app, path), "-m", "app/app.Main"))
                .contains(REPORT);
    }

    @Test
    void theAgentStandsInForTheFlagOnTheModulePath() throws Exception {
        String path = join(pathOf(WEFT), pathOf(KIT));
        String app = compile(WITHOUT_JUNIT, "-p", path, descriptor("module app { requires dev.weft.test; }"));
        assertThat(java(ForkedJvm.agentFlag(), "-p", join(app, path), "-m", "app/app.Main"))
                .contains(REPORT)
                .doesNotContain("could not rewrite", "WARNING");
    }

    /** This is how Surefire lays out the tests of a modular project. */
    @Test
    void theKitWorksFromTheClassPathWhileWeftIsAModule() throws Exception {
        String app = compile(WITHOUT_JUNIT, "-cp", join(pathOf(WEFT), pathOf(KIT)));
        assertThat(java(
                        OPEN_TO_MODULE,
                        "-p",
                        pathOf(WEFT),
                        "--add-modules=dev.weft",
                        "-cp",
                        join(app, pathOf(KIT)),
                        "app.Main"))
                .contains(REPORT);
    }

    @Test
    void aWeftTestRunsOnTheModulePathAndRefusesTheInterceptorsThatItCannotReach() throws Exception {
        String path = join(pathOf(WEFT), pathOf(KIT), pathOf(JUNIT));
        String module = "open module app { requires dev.weft.test; requires org.junit.jupiter.api;"
                + " requires org.junit.platform.launcher; }";
        String app = compile("""
                package app;

                import dev.weft.test.WeftTest;
                import org.junit.jupiter.api.*;
                import org.junit.jupiter.api.extension.*;
                import org.junit.platform.engine.discovery.DiscoverySelectors;
                import org.junit.platform.launcher.core.*;

                @ExtendWith(Main.Tells.class)
                public class Main {
                    static class Other implements InvocationInterceptor {}

                    static class Tells implements AfterEachCallback {
                        public void afterEach(ExtensionContext test) {
                            System.out.println(test.getDisplayName() + ": "
                                    + test.getExecutionException().map(Throwable::getMessage).orElse("passed"));
                        }
                    }

                    @BeforeEach
                    void setUp() {}

                    @WeftTest(runs = 2)
                    @ExtendWith(Other.class)
                    void later() {}

                    @ExtendWith(Other.class)
                    @WeftTest(runs = 2)
                    void earlier() {}

                    @WeftTest(runs = 2)
                    void timeIsVirtual() {
                        System.out.print("it is " + dev.weft.Weft.now());
                    }

                    public static void main(String[] args) {
                        var request = LauncherDiscoveryRequestBuilder.request();
                        LauncherFactory.create().execute(request.selectors(DiscoverySelectors.selectClass(Main.class)).build());
                    }
                }
                """, "-p", path, descriptor(module));
        String refusals = java(OPEN_TO_MODULE, "-p", join(app, path), "-m", "app/app.Main");
        assertThat(refusals)
                .contains("it is 2000-01-01T00:00:00Z", "timeIsVirtual(): passed")
                .contains("later(): @WeftTest cannot reach", "earlier(): @WeftTest cannot reach");

        var advised = new ArrayList<>(Pattern.compile("--add-opens=\\S*=dev.weft.test")
                .matcher(refusals)
                .results()
                .map(MatchResult::group)
                .toList());
        advised.addAll(List.of(OPEN_TO_MODULE, "-p", join(app, path), "-m", "app/app.Main"));
        assertThat(java(advised.toArray(String[]::new))).contains("later(): passed", "earlier(): passed");
    }

    private String descriptor(String text) throws IOException {
        return Files.writeString(directory.resolve("module-info.java"), text).toString();
    }

    private String compile(String source, String... options) throws IOException {
        String classes = directory.resolve("classes").toString();
        var arguments = new ArrayList<>(List.of("-proc:none", "-d", classes));
        arguments.addAll(List.of(options));
        arguments.add(Files.writeString(directory.resolve("Main.java"), source).toString());
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, arguments.toArray(String[]::new)))
                .isZero();
        return classes;
    }

    private String java(String... arguments) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + directory));
        command.addAll(List.of(arguments));
        try (var running =
                ForkedJvm.start(new ProcessBuilder(command).directory(directory.toFile()), Duration.ofSeconds(30))) {
            ForkedJvm.Result result = running.await();
            return result.stdout() + result.stderr();
        }
    }

    private static String pathOf(List<String> members) throws ClassNotFoundException, URISyntaxException {
        var jars = new ArrayList<String>();
        for (String member : members) {
            jars.add(Path.of(Class.forName(member)
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString());
        }
        return String.join(File.pathSeparator, jars);
    }

    private static String join(String... paths) {
        return String.join(File.pathSeparator, paths);
    }
}
