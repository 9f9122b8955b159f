package dev.weft.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.google.gson.JsonObject;
import com.sun.security.auth.module.UnixSystem;
import dev.weft.testing.ForkedJvm;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens a trace's page in a headless browser that stays off the network, and plays one of {@code scenarios.js}. */
enum Browser {
    CHROMIUM("chromium", "chromium-browser", "google-chrome") {
        @Override
        List<String> options(Path profile, Theme theme) {
            var options = new ArrayList<>(List.of("--no-first-run", "--window-size=1280,1000"));
            Stream.of("gpu", "quic", "background-networking", "component-update", "sync", "breakpad")
                    .forEach(feature -> options.add("--disable-" + feature));
            options.add("--host-resolver-rules=MAP * ^NOTFOUND");
            options.add("--enable-logging=stderr");
            options.add("--blink-settings=preferredColorScheme=" + (theme == Theme.DARK ? 0 : 1));
            options.add("--user-data-dir=" + profile);
            if (new UnixSystem().getUid() == 0) options.add("--no-sandbox"); // it refuses to start as root otherwise
            return options;
        }
    },

    FIREFOX("firefox-esr", "firefox") {
        @Override
        List<String> options(Path profile, Theme theme) throws IOException {
            String scheme = "user_pref(\"layout.css.prefers-color-scheme.content-override\", "
                    + (theme == Theme.DARK ? 0 : 1) + ");\n";
            Files.writeString(profile.resolve("user.js"), TraceFiles.resource("firefox-prefs.js") + scheme);
            return List.of("--no-remote", "--offline", "--profile", profile.toString());
        }
    };

    enum Theme {
        LIGHT,
        DARK
    }

    private static final Duration TIME_LIMIT = Duration.ofSeconds(50);
    private static final String CATCH_ERRORS = "<script>errors = []; onerror = error => errors.push(error);"
            + " onsecuritypolicyviolation = event => errors.push(event.blockedURI)</script>";
    private static final Pattern RESULT = Pattern.compile("result<([^>]*)>");

    @SuppressWarnings("ImmutableEnumChecker") // it does not know that List.of is immutable
    private final List<String> names;

    Browser(String... names) {
        this.names = List.of(names);
    }

    abstract List<String> options(Path profile, Theme theme) throws IOException;

    /** Returns what the scenario saw. Fails if the page or the scenario throws, and skips if there is no browser. */
    JsonObject play(Path page, String scenario, Theme theme) throws IOException, InterruptedException {
        Path copy = page.resolveSibling("played.html");
        Files.writeString(
                copy,
                Files.readString(page).replace("<title>", CATCH_ERRORS + "<title>") + "<script>"
                        + TraceFiles.resource("scenarios.js") + "play(" + scenario + ")</script>");
        Files.writeString(
                page.resolveSibling("away.html"), "<script>onload = () => setTimeout(() => history.back())</script>");
        Path profile = Files.createTempDirectory(page.getParent(), "p");
        var command = new ArrayList<>(List.of(program().toString(), "--headless"));
        command.addAll(options(profile, theme));
        command.add(copy.toUri().toString());
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        // A browser that is killed cleans up nothing, so all that it writes goes where JUnit does.
        Stream.of("HOME", "TMPDIR").forEach(name -> builder.environment().put(name, profile.toString()));
        builder.environment().put("MOZ_HEADLESS_HEIGHT", "1000");

        try (var running = ForkedJvm.start(builder, TIME_LIMIT)) {
            ProcessHandle browser = ProcessHandle.of(running.pid()).orElseThrow();
            try {
                JsonObject seen = awaitResult(running, browser);
                assertThat(seen.getAsJsonArray("errors")).isEmpty();
                return seen;
            } finally {
                List<ProcessHandle> helpers = browser.descendants().toList();
                browser.destroyForcibly();
                helpers.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    /** The scenario writes its result to the console, which both browsers copy to their output. */
    private static JsonObject awaitResult(ForkedJvm.Running running, ProcessHandle browser)
            throws InterruptedException {
        long start = System.nanoTime();
        while (browser.isAlive() && System.nanoTime() - start < TIME_LIMIT.toNanos()) {
            Matcher result = RESULT.matcher(running.stdout());
            if (result.find()) return TraceFiles.parse(URLDecoder.decode(result.group(1), StandardCharsets.UTF_8));
            Thread.sleep(20);
        }
        throw new AssertionError("The browser gave no result, after: " + running.stdout());
    }

    private Path program() {
        String[] directories = System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1);
        return names.stream()
                .flatMap(name -> Stream.of(directories).map(directory -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> {
                    String why = "Skipped a test of the trace's page: none of " + names + " is on the PATH";
                    System.err.println(why); // Maven counts skipped tests, but does not say why
                    return abort(why);
                });
    }
}
