package dev.weft.stress;

import dev.weft.stress.classics.Classics;
import dev.weft.stress.growth.Growth;
import dev.weft.stress.model.ModelRun;
import dev.weft.stress.soak.Soak;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A program that examines Weft in a process of its own.
 *
 * @param command a program and its arguments
 * @param report the lines of its output that are worth showing. It has not passed unless there is one
 */
record Check(String name, List<String> command, Pattern report) {
    /** As a program: this JDK's {@code java}, with Weft's flags and class path. */
    static final String JAVA = "java";

    /** The flag of both single-carrier backends. */
    static final List<String> WEFT_FLAGS = List.of("--add-opens=java.base/java.lang=ALL-UNNAMED");

    private Check(String name, String report, Object... command) {
        this(name, List.of(command).stream().map(String::valueOf).toList(), Pattern.compile(report));
    }

    static Check soak(long seed, int seconds, int patienceSeconds) {
        return new Check(
                "soak",
                "^\\d+ s: |^Every value",
                JAVA,
                "-Xmx64m",
                "-XX:+ExitOnOutOfMemoryError",
                Soak.class.getName(),
                seed,
                seconds,
                patienceSeconds);
    }

    static Check model(long seed, int programs, int patienceSeconds) {
        return new Check(
                "model",
                "properties held",
                JAVA,
                "-Xmx512m",
                "-Dweft.stress.patience=" + patienceSeconds,
                ModelRun.class.getName(),
                seed,
                programs);
    }

    static Check classics(Path agent, int seeds, int runsOfCorrect) {
        return new Check(
                "classics",
                "^Bugs found|MISSED|FLAGGED|ESCAPED",
                JAVA,
                "-Xmx1g",
                "-javaagent:" + agent + "=" + Classics.class.getPackageName(),
                Classics.class.getName(),
                seeds,
                runsOfCorrect,
                ".");
    }

    static Check scale(Path root) {
        return new Check(
                "scale",
                "Tests run: [1-9].*ScaleTest|idle connections",
                root.resolve("weft"),
                "mvn",
                "--batch-mode",
                "--projects=integration-tests",
                "--also-make",
                "-Dtest=dev.weft.hazards.ScaleTest,dev.weft.net.SocketScaleTest",
                "-Dsurefire.failIfNoSpecifiedTests=false",
                "-Dweft.test.fullSize=true",
                "test");
    }

    /** The young generation is large, since a collection in only the larger run would be taken for Weft's work. */
    static Check growth() {
        return new Check(
                "growth",
                "programs grew in proportion",
                JAVA,
                "-XX:+UseSerialGC",
                "-Xms600m",
                "-Xmn400m",
                "-Xmx1500m",
                Growth.class.getName(),
                2000);
    }

    // This and jcstress's tests are compiled only in the "stress" profile, so they are named in text.
    static Check lincheck(int scenarios) {
        return new Check(
                "lincheck",
                "scenarios held",
                JAVA,
                "-Xmx1g",
                "-XX:+EnableDynamicAgentLoading",
                "dev.weft.stress.lincheck.Linearizability",
                scenarios);
    }

    /** Naming the JVM's flags keeps jcstress to one configuration, where it would try a dozen. */
    static Check jcstress(String tests, int iterations) {
        return new Check(
                "jcstress",
                "Results: ([1-9]\\d*) planned; \\1 passed",
                JAVA,
                "-Xmx512m",
                "org.openjdk.jcstress.Main",
                "-m=quick",
                "-iters=" + iterations,
                "-c=2",
                "-sc=false",
                "-af=NONE",
                "-t=" + tests,
                "-r=jcstress",
                "-jvmArgs=" + String.join(" ", WEFT_FLAGS));
    }
}
