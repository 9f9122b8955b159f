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
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens a trace's page in headless Chromium, and lets a scenario of {@code scenarios.js} use it. */
final class Chromium {
    private static final List<String> NAMES = List.of("chromium", "chromium-browser", "google-chrome");
    private static final String CATCH_ERRORS = "<script>errors = []; onerror = error => errors.push(error);"
            + " onsecuritypolicyviolation = event => errors.push(event.blockedURI)</script>";
    private static final Pattern RESULT = Pattern.compile("data-result=\"([^\"]*)\"");

    private final Path program;

    private Chromium(Path program) {
        this.program = program;
    }

    /** Skips the calling test if there is none. */
    static Chromium onPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .flatMap(directory -> NAMES.stream().map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Chromium::new)
                .orElseGet(() -> {
                    String why = "Skipped a test of the trace's page: none of " + NAMES + " is on the PATH";
                    System.err.println(why); // Maven counts skipped tests, but does not say why
                    return abort(why);
                });
    }

    /** Returns what the scenario saw. Fails if the page or the scenario throws. */
    JsonObject play(Path page, String scenario) throws IOException {
        Path copy = page.resolveSibling("played.html");
        Files.writeString(
                copy,
                Files.readString(page).replace("<title>", CATCH_ERRORS + "<title>") + "<script>"
                        + TraceFiles.resource("scenarios.js") + "play(" + scenario + ")</script>");
        var command = new ArrayList<>(List.of(program.toString(), "--headless", "--dump-dom"));
        Stream.of("gpu", "quic", "background-networking", "component-update", "sync")
                .forEach(feature -> command.add("--disable-" + feature));
        command.addAll(List.of("--no-first-run", "--window-size=1280,800"));
        command.add("--user-data-dir=" + Files.createTempDirectory(page.getParent(), "profile"));
        if (new UnixSystem().getUid() == 0) command.add("--no-sandbox"); // it refuses to start as root otherwise
        command.add(copy.toUri().toString());

        try (var running = ForkedJvm.start(new ProcessBuilder(command), Duration.ofSeconds(50))) {
            var output = running.await();
            var result = RESULT.matcher(output.stdout());
            assertThat(result.find()).as("a result, after: %s", output.stderr()).isTrue();
            JsonObject seen = TraceFiles.parse(URLDecoder.decode(result.group(1), StandardCharsets.UTF_8));
            assertThat(seen.getAsJsonArray("errors")).isEmpty();
            return seen;
        }
    }
}
