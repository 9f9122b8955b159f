package dev.weft.test.internal.agent;

import dev.weft.test.internal.races.RaceSearch;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code -javaagent:} starts when it names the test kit's jar. It also stands in for {@code --add-opens}. */
public final class Agent {
    private static volatile @Nullable Transformer transformer;
    private static volatile @Nullable String badSetUp;

    private Agent() {}

    /**
     * Called by the JVM before the main class loads.
     *
     * @param packages those to rewrite although they come from a jar, separated by commas
     */
    public static void premain(@Nullable String packages, Instrumentation instrumentation) {
        try {
            install(packages, instrumentation);
        } catch (BadSetUp e) {
            // A throw from here looks like a crash of the JVM, and on JDK 27 an exit from here hangs.
            System.err.println(e.getMessage());
            badSetUp = e.getMessage();
        }
    }

    /** Throws an IllegalStateException if the JVM was given the agent, and it could not start. */
    public static void refuseBadSetUp() {
        if (badSetUp instanceof String problem) throw new IllegalStateException(problem);
    }

    /** The JVM's command line has to be corrected. */
    static final class BadSetUp extends RuntimeException {
        private static final long serialVersionUID = 1;

        BadSetUp(String message) {
            super(message);
        }
    }

    private static void install(@Nullable String packages, Instrumentation instrumentation) {
        Transformer installed = transformer;
        if (installed != null) {
            // A parent pom and its child may both name the agent.
            installed.classes.include(packages);
            return;
        }
        Class<?> weft = scheduler();
        Set<Module> ours = Set.copyOf(List.of(weft.getModule(), Agent.class.getModule()));
        instrumentation.redefineModule(
                Object.class.getModule(),
                Set.of(),
                Map.of("jdk.internal.vm", ours),
                Map.of("java.lang", ours),
                Set.of(),
                Map.of());
        // Surefire leaves the kit on the class path of a modular project, which qualified exports do not reach.
        instrumentation.redefineModule(
                weft.getModule(),
                Set.of(),
                Map.of("dev.weft.internal.sim", ours, "dev.weft.internal.hooks", ours),
                Map.of(),
                Set.of(),
                Map.of());
        JdkPatch.apply(instrumentation);
        installed = new Transformer(instrumentation, new UserClasses());
        installed.classes.include(packages);
        // Able to retransform, it runs after JaCoCo whatever the order of the flags. Ahead of JaCoCo it would change
        // the checksums by which coverage is matched to classes.
        instrumentation.addTransformer(installed, true);
        transformer = installed;
    }

    private static Class<?> scheduler() {
        try {
            return Class.forName("dev.weft.Scheduler", false, Agent.class.getClassLoader());
        } catch (ClassNotFoundException _) {
            throw new BadSetUp(
                    "Weft's agent needs scheduler-core on the JVM's own class path or module path. Under Surefire,"
                            + " leave useSystemClassLoader on.");
        }
    }

    /** Returns whether this JVM was started with the agent. */
    public static boolean isLoaded() {
        return transformer != null;
    }

    /** Returns what the agent knows of the classes that it left alone. It must be loaded. */
    public static RaceSearch.Coverage coverage() {
        return Objects.requireNonNull(transformer).coverage;
    }

    /** Returns the JVM flag that loads the agent, with the jar's real path if the kit comes from one. */
    public static String flag() {
        CodeSource source = Agent.class.getProtectionDomain().getCodeSource();
        try {
            if (source != null && source.getLocation().toString().matches("file:.*\\.jar")) {
                return "-javaagent:" + Path.of(source.getLocation().toURI());
            }
        } catch (URISyntaxException | IllegalArgumentException _) {
            // The placeholder will do.
        }
        return "-javaagent:/path/to/test-kit.jar";
    }

    /** Returns the end of a message that says how to load the agent. It begins with a new line. */
    public static String howToLoad() {
        Matcher jar = Pattern.compile("test-kit-([\\w.-]+)\\.jar$").matcher(flag());
        String version = jar.find() ? jar.group(1) : "VERSION";
        return "\n  Start the tests' JVM with " + flag()
                + "\n  Maven, in <properties>: <argLine>\"-javaagent:${settings.localRepository}"
                + "/dev/weft/test-kit/" + version + "/test-kit-" + version + ".jar\"</argLine>"
                + "\n  Gradle, in tasks.test: doFirst { jvmArgs(\"-javaagent:\" + classpath.filter {"
                + " it.name.startsWith(\"test-kit-\") }.singleFile) }";
    }
}
