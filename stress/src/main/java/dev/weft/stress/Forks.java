package dev.weft.stress;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs checks, each in a new process.
 *
 * @param directory where they run, and leave their logs
 */
record Forks(Path directory, String classPath) {
    record Result(boolean passed, Path log) {
        String output() throws IOException {
            return Files.readString(log);
        }
    }

    /** Returns forks that work in {@code classes}, and prefer the classes there. */
    Forks preferring(Path classes) {
        return new Forks(classes, classes + File.pathSeparator + classPath);
    }

    Result run(Check check, Duration limit, Consumer<String> report) throws IOException, InterruptedException {
        Path log = Files.createDirectories(directory).resolve(check.name() + ".log");
        Process process = new ProcessBuilder(commandOf(check))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        Thread onExit = new Thread(() -> kill(process));
        Runtime.getRuntime().addShutdownHook(onExit);
        var _ = process.onExit().orTimeout(limit.toSeconds(), TimeUnit.SECONDS).exceptionally(_ -> kill(process));
        long start = System.nanoTime();
        boolean reported = false;
        try (BufferedReader output = process.inputReader();
                Writer copy = Files.newBufferedWriter(log)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                copy.append(line).append('\n').flush();
                if (!check.report().matcher(line).find()) continue;
                reported = true;
                report.accept(line.strip());
            }
            if (System.nanoTime() - start >= limit.toNanos()) copy.append("Stopped after " + limit + ".\n");
            return new Result(process.waitFor() == 0 && reported, log);
        } finally {
            kill(process);
        }
    }

    private List<String> commandOf(Check check) {
        var command = new ArrayList<>(check.command());
        if (command.getFirst().equals(Check.JAVA)) {
            command.set(
                    0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(1, List.of("-ea", "-cp", classPath));
            command.addAll(1, Check.WEFT_FLAGS);
        }
        return command;
    }

    /** Through handles, which leave the output open to be read to its end. */
    private static Process kill(Process process) {
        if (!process.isAlive()) return process;
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        return process;
    }
}
