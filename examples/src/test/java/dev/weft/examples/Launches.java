package dev.weft.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Backend;
import dev.weft.testing.ForkedJvm.Result;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** Runs the launcher in the tests' own JVM, which is far quicker than forking one. */
public final class Launches {
    private Launches() {}

    public static Result launch(String... args) {
        return capture(() -> Launcher.execute(args));
    }

    public static Result launch(Backend backend, String... args) {
        var choice = Stream.of("--backend", backend.name().toLowerCase(Locale.ROOT));
        return launch(Stream.concat(Stream.of(args), choice).toArray(String[]::new));
    }

    /** Returns the program's status, and what any thread printed while it ran. */
    public static Result capture(IntSupplier program) {
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            return new Result(program.getAsInt(), out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
    }
}
