package dev.weft.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.weft.testing.Console;
import dev.weft.testing.ForkedJvm;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs a snippet's main method or its tests, and checks what the page says will happen. */
final class SnippetRunner {
    private SnippetRunner() {}

    static void check(Snippet snippet, SnippetCompiler compiler, Path directory) throws IOException {
        String name = compiler.compile(snippet, directory);
        if (snippet.needsAgent()) {
            checkUnderAgent(snippet, name, directory);
            return;
        }
        var failure = new AtomicReference<Throwable>();
        String printed;
        try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, Snippet.class.getClassLoader())) {
            printed = Console.capture(() -> {
                        failure.set(catchThrowable(() -> run(loader.loadClass(name))));
                        return 0;
                    })
                    .stdout();
        }

        Throwable thrown = failure.get();
        String actual = thrown == null ? "nothing" : thrown.getClass().getSimpleName();
        String expected = snippet.expectedFailure().orElse("nothing");
        if (!actual.equals(expected)) {
            throw new AssertionError(snippet + " should throw " + expected + ", but threw " + actual, thrown);
        }
        if (thrown != null && !snippet.textAfter().isEmpty()) {
            assertThat(thrown)
                    .as("the failure of %s", snippet)
                    .hasMessageStartingWith(snippet.textAfter().strip());
        }
        if (!snippet.expectedOutput().isEmpty()) {
            assertThat(printed).as("the output of %s", snippet).containsSubsequence(snippet.expectedOutput());
        }
    }

    private static void checkUnderAgent(Snippet snippet, String name, Path directory) {
        var result = ForkedJvm.of(SnippetRunner.class)
                .withAgent()
                .args(directory.toString(), name)
                .run();
        String ending = snippet.expectedFailure().orElse("nothing") + ": "
                + withoutLineNumbers(snippet.textAfter().strip());
        assertThat(withoutLineNumbers(result.stdout()))
                .as("the output of %s%n%s", snippet, result.stderr())
                .containsSubsequence(Stream.concat(snippet.expectedOutput().stream(), Stream.of("It threw " + ending))
                        .toList());
    }

    /** The imports that are added to a block shift its lines. */
    private static String withoutLineNumbers(String text) {
        return text.replaceAll("\\.java:\\d+", ".java");
    }

    /** Takes a folder and the name of a compiled snippet in it, runs that, and prints how it ended. */
    public static void main(String[] args) throws IOException {
        URL[] folder = {Path.of(args[0]).toUri().toURL()};
        try (var loader = new URLClassLoader(folder, Snippet.class.getClassLoader())) {
            Throwable thrown = catchThrowable(() -> run(loader.loadClass(args[1])));
            System.out.println("It threw "
                    + (thrown == null ? "nothing: " : thrown.getClass().getSimpleName() + ": " + thrown.getMessage()));
        }
    }

    private static void run(Class<?> program) throws Throwable {
        var main = Stream.of(program.getDeclaredMethods())
                .filter(method -> method.getName().equals("main"))
                .findAny();
        if (main.isPresent()) runMain(program, main.get());
        else runTests(program);
    }

    private static void runMain(Class<?> program, Method main) throws Throwable {
        var constructor = program.getDeclaredConstructor();
        constructor.setAccessible(true);
        main.setAccessible(true);
        Object[] args = main.getParameterCount() == 0 ? new Object[0] : new Object[] {new String[0]};
        try {
            main.invoke(constructor.newInstance(), args);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static void runTests(Class<?> program) throws Throwable {
        var listener = new SummaryGeneratingListener();
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(program))
                .filters(EngineFilter.includeEngines("junit-jupiter"));
        LauncherFactory.create().execute(request.build(), listener);
        var summary = listener.getSummary();
        if (!summary.getFailures().isEmpty()) {
            throw summary.getFailures().getFirst().getException();
        }
        assertThat(summary.getTestsSucceededCount()).as("tests that ran").isPositive();
    }
}
