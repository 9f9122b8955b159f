package dev.weft.examples;

import dev.weft.Backend;
import dev.weft.testing.Console;
import dev.weft.testing.ForkedJvm.Result;
import java.util.Locale;
import java.util.stream.Stream;

/** Runs the launcher in the tests' own JVM, which is far quicker than forking one. */
public final class Launches {
    private Launches() {}

    public static Result launch(String... args) {
        return Console.capture(() -> Launcher.execute(args));
    }

    public static Result launch(Backend backend, String... args) {
        var choice = Stream.of("--backend", backend.name().toLowerCase(Locale.ROOT));
        return launch(Stream.concat(Stream.of(args), choice).toArray(String[]::new));
    }
}
